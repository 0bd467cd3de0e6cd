package dev.laneway.mediaworker;

import dev.laneway.media.WorkerProtocol.Kind;
import dev.laneway.media.WorkerProtocol.Response;
import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Iterator;
import java.util.Optional;
import java.util.Set;
import javax.imageio.ImageIO;
import javax.imageio.ImageReadParam;
import javax.imageio.ImageReader;
import javax.imageio.plugins.tiff.BaselineTIFFTagSet;
import javax.imageio.plugins.tiff.TIFFDirectory;
import javax.imageio.plugins.tiff.TIFFField;
import javax.imageio.stream.MemoryCacheImageInputStream;
import net.coobird.thumbnailator.Thumbnails;
import net.coobird.thumbnailator.util.exif.ExifFilterUtils;
import net.coobird.thumbnailator.util.exif.ExifUtils;
import net.coobird.thumbnailator.util.exif.Orientation;

/** Converts images to an upright form within the limits that the major providers share. */
final class ImageScaler {
  private static final Set<String> ACCEPTED_TYPES = Set.of("image/png", "image/jpeg", "image/webp");
  private static final int MAX_EDGE_PIXELS = 2000;

  /** In base64, this size is 5,000,000 bytes less a margin for the data URL. */
  private static final int MAX_BYTES = 3_700_000;

  private static final long MAX_SOURCE_PIXELS = 250_000_000;
  private static final double JPEG_QUALITY = 0.85;

  private ImageScaler() {}

  static Response scaleImage(byte[] bytes, String mediaType)
      throws IOException, InterruptedException {
    if (HeifConverter.supportsType(mediaType)) {
      Optional<byte[]> jpeg = HeifConverter.convertToJpeg(bytes);
      if (jpeg.isEmpty()) {
        return Response.ofUnreadable(
            "the gateway has no converter for "
                + mediaType
                + " (install libheif's `heif-convert`); send it as JPEG");
      }
      return scaleDecodable(jpeg.get(), "image/jpeg", jpeg.get());
    }
    return scaleDecodable(bytes, mediaType, new byte[0]);
  }

  /** {@code unchangedContent} is the response's content if {@code bytes} need no change. */
  private static Response scaleDecodable(byte[] bytes, String mediaType, byte[] unchangedContent)
      throws IOException {
    try (var input = new MemoryCacheImageInputStream(new ByteArrayInputStream(bytes))) {
      Iterator<ImageReader> readers = ImageIO.getImageReaders(input);
      if (!readers.hasNext()) {
        return Response.ofUnreadable(
            "it is not a valid PNG, JPEG, GIF, WebP, BMP, TIFF or HEIC image");
      }
      ImageReader reader = readers.next();
      try {
        reader.setInput(input);
        int width = reader.getWidth(0);
        int height = reader.getHeight(0);
        if ((long) width * height > MAX_SOURCE_PIXELS) {
          return Response.ofUnreadable(
              "its %d × %d pixels exceed the limit of %d megapixels"
                  .formatted(width, height, MAX_SOURCE_PIXELS / 1_000_000));
        }
        Orientation orientation = readOrientation(reader, mediaType);
        int longEdge = Math.max(width, height);
        if (ACCEPTED_TYPES.contains(mediaType)
            && longEdge <= MAX_EDGE_PIXELS
            && bytes.length <= MAX_BYTES
            && orientation == Orientation.TOP_LEFT) {
          return new Response(Kind.IMAGE, mediaType, unchangedContent, "");
        }
        // Subsampling bounds the decoded image at twice the target edge length.
        int step = Math.ceilDiv(longEdge, 2 * MAX_EDGE_PIXELS + MAX_EDGE_PIXELS / 10);
        ImageReadParam parameters = reader.getDefaultReadParam();
        parameters.setSourceSubsampling(step, step, 0, 0);
        return encodeImage(
            resizeImage(reader.read(0, parameters), orientation), mediaType.equals("image/jpeg"));
      } finally {
        reader.dispose();
      }
    }
  }

  private static Orientation readOrientation(ImageReader reader, String mediaType) {
    try {
      Orientation orientation =
          switch (mediaType) {
            case "image/jpeg" -> ExifUtils.getExifOrientation(reader, 0);
            case "image/tiff" -> {
              TIFFField field =
                  TIFFDirectory.createFromMetadata(reader.getImageMetadata(0))
                      .getTIFFField(BaselineTIFFTagSet.TAG_ORIENTATION);
              yield field == null ? null : Orientation.typeOf(field.getAsInt(0));
            }
            default -> null;
          };
      return orientation == null ? Orientation.TOP_LEFT : orientation;
    } catch (IOException | RuntimeException _) {
      // The pixels of an image with corrupt metadata are still usable.
      return Orientation.TOP_LEFT;
    }
  }

  /** Transparent pixels become white, because JPEG has no alpha channel. */
  private static BufferedImage resizeImage(BufferedImage source, Orientation orientation)
      throws IOException {
    double scale =
        Math.min(1, (double) MAX_EDGE_PIXELS / Math.max(source.getWidth(), source.getHeight()));
    int width = Math.max(1, (int) Math.round(source.getWidth() * scale));
    int height = Math.max(1, (int) Math.round(source.getHeight() * scale));
    BufferedImage scaled =
        Thumbnails.of(source)
            .forceSize(width, height)
            .imageType(BufferedImage.TYPE_INT_ARGB)
            .asBufferedImage();
    BufferedImage upright = ExifFilterUtils.getFilterForOrientation(orientation).apply(scaled);
    var opaque =
        new BufferedImage(upright.getWidth(), upright.getHeight(), BufferedImage.TYPE_INT_RGB);
    Graphics2D graphics = opaque.createGraphics();
    graphics.drawImage(upright, 0, 0, Color.WHITE, null);
    graphics.dispose();
    return opaque;
  }

  /** Prefers PNG for a lossless source, which keeps small text legible. */
  private static Response encodeImage(BufferedImage image, boolean isPhoto) throws IOException {
    var output = new ByteArrayOutputStream();
    if (!isPhoto && ImageIO.write(image, "png", output) && output.size() <= MAX_BYTES) {
      return new Response(Kind.IMAGE, "image/png", output.toByteArray(), "");
    }
    double quality = JPEG_QUALITY;
    do {
      output.reset();
      Thumbnails.of(image)
          .scale(1)
          .outputFormat("jpeg")
          .outputQuality(quality)
          .toOutputStream(output);
      quality /= 2;
    } while (output.size() > MAX_BYTES);
    return new Response(Kind.IMAGE, "image/jpeg", output.toByteArray(), "");
  }
}
