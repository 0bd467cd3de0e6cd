/**
 * The configuration records and their loader.
 *
 * <pre>
 * files → IncludeResolver → OpenClawKeyAliases → overrides → ConfigBinder → Config
 * </pre>
 */
@NullMarked
package dev.laneway.runtime.config;

import org.jspecify.annotations.NullMarked;
