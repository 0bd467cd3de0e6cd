package dev.laneway.embedded.loop;

import dev.laneway.plugin.session.StoredFile;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Selects the attachments that a request includes. Old ones are evicted in batches, because each
 * eviction changes the prompt prefix and invalidates the provider's cache.
 */
final class AttachmentWindow {
  private static final Set<String> IMAGE_TYPES =
      Set.of("image/png", "image/jpeg", "image/gif", "image/webp");

  /** Every call resends the images, so only this many of the newest are included. */
  private static final int MAX_IMAGES = 10;

  /**
   * Rereading a cached image costs less than the cache miss of evicting it. Anthropic lowers its
   * size limit for a request with more than 20.
   */
  private static final int MAX_CACHED_IMAGES = 20;

  private final int maxImages;
  private final long maxBytes;
  private final Deque<StoredFile> files = new ArrayDeque<>();
  private long totalBytes;
  private int imageCount;

  AttachmentWindow(long maxBytes, boolean usesPromptCache) {
    this.maxImages = usesPromptCache ? MAX_CACHED_IMAGES : MAX_IMAGES;
    this.maxBytes = maxBytes;
  }

  /**
   * Adds the files of the next message. If they exceed a limit, earlier files are evicted down to
   * half of that limit. Returns false if any is omitted for its size.
   */
  boolean addFiles(List<StoredFile> messageFiles) {
    List<StoredFile> candidates =
        messageFiles.stream()
            .filter(file -> !file.isImage() || IMAGE_TYPES.contains(file.mediaType()))
            .toList();
    long newBytes =
        candidates.stream().mapToLong(StoredFile::size).filter(size -> size <= maxBytes).sum();
    long newImageCount = candidates.stream().filter(StoredFile::isImage).count();
    if (imageCount + newImageCount > maxImages) {
      evictFiles(
          StoredFile::isImage,
          () -> imageCount > Math.min(maxImages / 2, maxImages - newImageCount));
    }
    if (totalBytes + newBytes > maxBytes) {
      evictFiles(_ -> true, () -> totalBytes > Math.min(maxBytes / 2, maxBytes - newBytes));
    }
    boolean allFit = true;
    for (StoredFile file : candidates) {
      if (totalBytes + file.size() > maxBytes) {
        allFit = false;
      } else if (!file.isImage() || imageCount < maxImages) {
        files.add(file);
        updateTotals(file, 1);
      }
    }
    return allFit;
  }

  long getTotalBytes() {
    return totalBytes;
  }

  Set<String> getFileIds() {
    return files.stream().map(StoredFile::id).collect(Collectors.toSet());
  }

  private void evictFiles(Predicate<StoredFile> isEvictable, BooleanSupplier exceedsTarget) {
    for (Iterator<StoredFile> iterator = files.iterator();
        iterator.hasNext() && exceedsTarget.getAsBoolean(); ) {
      StoredFile file = iterator.next();
      if (isEvictable.test(file)) {
        iterator.remove();
        updateTotals(file, -1);
      }
    }
  }

  private void updateTotals(StoredFile file, int sign) {
    totalBytes += sign * file.size();
    imageCount += file.isImage() ? sign : 0;
  }
}
