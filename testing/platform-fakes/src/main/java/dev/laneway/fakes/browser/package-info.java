/**
 * A browser driver for tests and benchmarks of the web app. Dependent modules must add Selenium.
 */
@NullMarked
package dev.laneway.fakes.browser;

import org.jspecify.annotations.NullMarked;
