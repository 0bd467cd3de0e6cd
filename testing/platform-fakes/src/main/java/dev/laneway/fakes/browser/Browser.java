package dev.laneway.fakes.browser;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.logging.Level;
import java.util.regex.Pattern;
import org.openqa.selenium.By;
import org.openqa.selenium.ElementNotInteractableException;
import org.openqa.selenium.Keys;
import org.openqa.selenium.NoSuchElementException;
import org.openqa.selenium.StaleElementReferenceException;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.logging.LoggingPreferences;

/**
 * Headless Chromium from the {@code PATH}, restricted to the loopback address. Methods that act on
 * a CSS selector wait for the element.
 */
public final class Browser implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(25);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(30);

  private static final Duration DOUBLE_CLICK_INTERVAL = Duration.ofMillis(200);
  private static final String FIND_CENTER_SCRIPT =
      """
      const box = document.querySelector(arguments[0]).getBoundingClientRect();
      return {x: box.x + box.width / 2, y: box.y + box.height / 2};
      """;

  private final ChromeDriver driver;

  public Browser() {
    var loggingPreferences = new LoggingPreferences();
    loggingPreferences.enable(LogType.BROWSER, Level.SEVERE);
    var options =
        new ChromeOptions()
            .setBinary(findExecutable("chromium"))
            .addArguments(
                "--headless=new",
                "--no-sandbox",
                "--disable-gpu",
                "--disable-dev-shm-usage",
                "--window-size=1280,900",
                "--disable-background-networking",
                "--disable-component-update",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    options.setCapability(ChromeOptions.LOGGING_PREFS, loggingPreferences);
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(findExecutable("chromedriver"))
                .build(),
            options);
  }

  public ChromeDriver getDriver() {
    return driver;
  }

  /**
   * Loads {@code url} as a new document, even if only its fragment differs from the current URL.
   */
  public void loadUrl(String url) {
    driver.get("about:blank");
    driver.get(url);
  }

  public void clickElement(String selector) {
    retryUntilInteractable(selector, () -> driver.findElement(By.cssSelector(selector)).click());
  }

  /** Moves the pointer to the element, where it stays. */
  public void hoverElement(String selector) {
    retryUntilInteractable(
        selector,
        () ->
            new Actions(driver)
                .moveToElement(driver.findElement(By.cssSelector(selector)))
                .perform());
  }

  /**
   * Clicks twice at one point. The pause lets the page change between the clicks, as a user's does.
   */
  public void doubleClickElement(String selector) {
    hoverElement(selector);
    Map<?, ?> center =
        (Map<?, ?>) requireNonNull(driver.executeScript(FIND_CENTER_SCRIPT, selector));
    dispatchClick(center, 1);
    LockSupport.parkNanos(DOUBLE_CLICK_INTERVAL.toNanos());
    dispatchClick(center, 2);
  }

  /**
   * WebDriver derives {@code clickCount} from the time between clicks, which varies with the load.
   */
  private void dispatchClick(Map<?, ?> point, int clickCount) {
    for (String type : List.of("mousePressed", "mouseReleased")) {
      driver.executeCdpCommand(
          "Input.dispatchMouseEvent",
          Map.of(
              "type",
              type,
              "x",
              requireNonNull(point.get("x")),
              "y",
              requireNonNull(point.get("y")),
              "button",
              "left",
              "clickCount",
              clickCount));
    }
  }

  public void setViewport(int width, int height) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
  }

  public void typeKeys(String selector, CharSequence... keys) {
    retryUntilInteractable(
        selector, () -> driver.findElement(By.cssSelector(selector)).sendKeys(keys));
  }

  /** Types {@code text} into the web app's composer and submits it. */
  public void sendMessage(String text) {
    typeKeys("#message", text, Keys.ENTER);
  }

  /** Returns the current text of every matching element, with whitespace collapsed. */
  public List<String> getTexts(String selector) {
    Object result =
        driver.executeScript(
            "return [...document.querySelectorAll(arguments[0])].map(e =>"
                + " e.textContent.replace(/\\s+/g, ' ').trim())",
            selector);
    return ((List<?>) requireNonNull(result)).stream().map(String::valueOf).toList();
  }

  /** Waits until the matching elements have exactly {@code expectedTexts}. */
  public void waitForTexts(String selector, String... expectedTexts) {
    waitUntil(
        selector + " to be " + List.of(expectedTexts),
        () -> getTexts(selector).equals(List.of(expectedTexts)));
  }

  /** Waits until a matching element contains {@code substring}. */
  public void waitForSubstring(String selector, String substring) {
    waitUntil(
        selector + " to contain " + substring,
        () -> getTexts(selector).stream().anyMatch(text -> text.contains(substring)));
  }

  public void waitUntil(String description, BooleanSupplier condition) {
    long deadline = System.nanoTime() + TIMEOUT.toNanos();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - deadline > 0) {
        throw new AssertionError(
            "Timed out waiting for %s. Console errors: %s. Page text: %s"
                .formatted(description, drainConsoleErrors(), getTexts("body")));
      }
      LockSupport.parkNanos(POLL_INTERVAL.toNanos());
    }
  }

  /**
   * Returns the console errors since the previous call, including Content Security Policy
   * violations.
   */
  public List<String> drainConsoleErrors() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .map(LogEntry::getMessage)
        .toList();
  }

  @Override
  public void close() {
    driver.quit();
  }

  private void retryUntilInteractable(String selector, Runnable action) {
    waitUntil(
        selector,
        () -> {
          try {
            action.run();
            return true;
          } catch (NoSuchElementException
              | StaleElementReferenceException
              | ElementNotInteractableException notReady) {
            return false;
          }
        });
  }

  /**
   * Finds an executable on the {@code PATH}. Without an explicit path, Selenium would download one.
   */
  private static File findExecutable(String name) {
    return Pattern.compile(File.pathSeparator)
        .splitAsStream(System.getenv().getOrDefault("PATH", ""))
        .map(directory -> new File(directory, name))
        .filter(File::canExecute)
        .findFirst()
        .orElseThrow(() ->
            new AssertionError(name + " is not on the PATH; install chromium and chromium-driver"));
  }
}
