package dev.laneway.pipeline.api.guice;

import com.google.common.collect.Iterables;
import com.google.inject.AbstractModule;
import com.google.inject.Scopes;
import com.google.inject.binder.LinkedBindingBuilder;
import com.google.inject.multibindings.Multibinder;
import java.lang.reflect.Constructor;
import java.util.List;

/** A module that binds unannotated classes as singletons, through their only constructor. */
public abstract class ComponentModule extends AbstractModule {
  /** Binds each of {@code components} to itself. */
  protected final void bindComponents(Class<?>... components) {
    for (Class<?> component : components) {
      bindComponent(component);
    }
  }

  /** Binds {@code implementation} to itself, and {@code type} to that same instance. */
  protected final <T> void bindComponent(Class<T> type, Class<? extends T> implementation) {
    bindComponent(implementation);
    bind(type).to(implementation);
  }

  /** Binds each of {@code components} to itself, and appends it to the set of {@code type}. */
  @SafeVarargs
  protected final <T> void bindIntoSet(Class<T> type, Class<? extends T>... components) {
    for (Class<? extends T> component : components) {
      bindComponent(component);
      addToSet(type).to(component);
    }
  }

  /** Appends an element to the set of {@code type}, and returns the builder of its binding. */
  protected final <T> LinkedBindingBuilder<T> addToSet(Class<T> type) {
    return Multibinder.newSetBinder(binder(), type).addBinding();
  }

  private <T> void bindComponent(Class<T> component) {
    @SuppressWarnings("unchecked") // A Class<T> declares only constructors of T.
    var constructor =
        (Constructor<T>) Iterables.getOnlyElement(List.of(component.getDeclaredConstructors()));
    bind(component).toConstructor(constructor).in(Scopes.SINGLETON);
  }
}
