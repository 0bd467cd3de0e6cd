package dev.laneway.plugin.session;

/**
 * The metadata of a file stored with a session.
 *
 * @param id the key for reading its content
 */
public record StoredFile(String id, String name, String mediaType, long size) {
  public boolean isImage() {
    return mediaType.startsWith("image/");
  }

  public boolean isPdf() {
    return mediaType.equals("application/pdf");
  }

  /**
   * Returns the file with the extracted text of an inbound PDF, whose size is reported as 0. Any
   * other file is returned as it is.
   */
  public StoredFile toTextFile() {
    return isPdf() ? new StoredFile(id + ".txt", name, "text/plain", 0) : this;
  }
}
