package dev.laneway.plugin.config;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Declares a component of a configuration record as a key with the component's name.
 *
 * <p>The supported types are {@code String}, {@code boolean}, {@code int}, {@code long}, {@code
 * double} (or their wrappers), {@code Duration}, {@code Path}, {@code URI}, {@link Secret}, enums
 * (in kebab case), records, and a {@code List}, {@code Set} or string-keyed {@code Map} of these.
 * {@code Object} accepts any JSON value, as maps, lists, strings, {@code BigDecimal} and {@code
 * Boolean}.
 *
 * <p>An absent key falls back to {@link #env} and then {@link #byDefault}. If neither applies, a
 * collection is empty, a {@code Nullable} component is null, a record is built from its own
 * defaults, and any other type is an error. An {@code IllegalArgumentException} from the record's
 * constructor is reported with the record's key and line number.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface Setting {
  /** A one-sentence description for the JSON Schema and the reference documentation. */
  String value();

  /** Overrides the key, for a name that is not a Java identifier, such as {@code default}. */
  String key() default "";

  /** The default value in configuration syntax, without quotes. */
  String byDefault() default "";

  /** The environment variable that supplies the value. It applies only to the default account. */
  String env() default "";

  /** The inclusive minimum of a numeric value. */
  long min() default Long.MIN_VALUE;

  /** The inclusive maximum of a numeric value. */
  long max() default Long.MAX_VALUE;

  /** If true, the keys of this record component are flattened into the enclosing section. */
  boolean inline() default false;

  /**
   * If true, a scalar given instead of the enclosing record, as in {@code model: "a/b"}, binds to
   * this key.
   */
  boolean shorthand() default false;

  /** If true, the key restricts access, so a misspelling of it is an error instead of a warning. */
  boolean guard() default false;
}
