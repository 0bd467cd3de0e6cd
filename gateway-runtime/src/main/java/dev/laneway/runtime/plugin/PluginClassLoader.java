package dev.laneway.runtime.plugin;

import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;

/**
 * Loads one plugin jar. Of the gateway's classes it sees only the plugin modules and the libraries
 * in their signatures, and of its resources none.
 */
final class PluginClassLoader extends URLClassLoader {
  private static final List<String> SHARED_PREFIXES =
      List.of(
          "dev.laneway.plugin.",
          "dev.laneway.support.",
          "com.fasterxml.jackson.",
          "kotlin.",
          "okhttp3.",
          "okio.",
          "org.commonmark.",
          "org.jspecify.",
          "org.slf4j.");

  static {
    registerAsParallelCapable();
  }

  private final ClassLoader gatewayLoader;

  PluginClassLoader(URL jar, ClassLoader gatewayLoader) {
    super(new URL[] {jar}, getPlatformClassLoader());
    this.gatewayLoader = gatewayLoader;
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (SHARED_PREFIXES.stream().anyMatch(name::startsWith)) {
      try {
        return gatewayLoader.loadClass(name);
      } catch (ClassNotFoundException _) {
        // The jar may contain a module of a shared library that the gateway lacks.
      }
    }
    return super.loadClass(name, resolve);
  }
}
