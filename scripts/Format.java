/** Runs google-java-format over every Java source; the argument is --dry-run or --replace. */
void main(String[] mode) throws Exception {
  var arguments = new ArrayList<>(List.of(mode));
  if (arguments.contains("--dry-run")) {
    arguments.add("--set-exit-if-changed");
    IO.println("Any file listed here needs formatting: ./mvnw -N -Pformat validate");
  }
  try (var paths = Files.walk(Path.of("."))) {
    paths
        .map(Path::toString)
        .filter(path -> path.endsWith(".java") && !path.contains("target" + File.separator))
        .forEach(arguments::add);
  }
  com.google.googlejavaformat.java.Main.main(arguments.toArray(String[]::new));
}
