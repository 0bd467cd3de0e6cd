package dev.laneway.plugin;

/**
 * The content of a file, with the name and media type that its source declares. Neither is
 * verified.
 */
public record FileData(String name, String mediaType, byte[] bytes) {
  public boolean isImage() {
    return mediaType.startsWith("image/");
  }

  public boolean isPdf() {
    return mediaType.equals("application/pdf");
  }
}
