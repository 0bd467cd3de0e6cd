package dev.laneway.mediaworker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.media.WorkerProtocol.Response;
import dev.laneway.plugin.FileData;
import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class ImageConversionTest {
  private static final FileConverter CONVERTER = new FileConverter();

  private static byte[] encodeImage(BufferedImage image, String format) throws IOException {
    var output = new ByteArrayOutputStream();
    ImageIO.write(image, format, output);
    return output.toByteArray();
  }

  private static Response convertBytes(byte[] bytes) {
    return CONVERTER.convertFile(new FileData("file", "", bytes));
  }

  private static BufferedImage decodeImage(Response response) throws IOException {
    assertThat(response.notice()).isEmpty();
    return ImageIO.read(new ByteArrayInputStream(response.content()));
  }

  private static BufferedImage createImage(int width, int height) {
    return new BufferedImage(width, height, BufferedImage.TYPE_INT_RGB);
  }

  @ParameterizedTest
  @ValueSource(strings = {"png", "jpeg"})
  void convertFile_imageWithinLimits_isUnchanged(String format) throws IOException {
    Response response = convertBytes(encodeImage(createImage(64, 48), format));
    assertThat(response.mediaType()).isEqualTo("image/" + format);
    assertThat(response.content()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"png", "jpeg", "gif", "bmp", "tiff"})
  void convertFile_wideImage_isScaled(String format) throws IOException {
    BufferedImage image = decodeImage(convertBytes(encodeImage(createImage(5000, 100), format)));
    assertThat(List.of(image.getWidth(), image.getHeight())).containsExactly(2000, 40);
  }

  @Test
  void convertFile_incompressibleImage_fitsSizeLimit() throws IOException {
    BufferedImage noise = createImage(1400, 1000);
    noise.setRGB(0, 0, 1400, 1000, new Random(1).ints(1_400_000).toArray(), 0, 1400);
    Response response = convertBytes(encodeImage(noise, "png"));
    assertThat(response.mediaType()).isEqualTo("image/jpeg");
    assertThat(response.content().length).isBetween(1, 3_700_000);
  }

  @Test
  void convertFile_exifOrientation_rotatesPixels() throws IOException {
    BufferedImage source = createImage(80, 40);
    source.createGraphics().fillRect(0, 0, 40, 40);
    byte[] jpeg = encodeImage(source, "jpeg");
    // An APP1 segment with orientation 6: the left edge is the top.
    byte[] exif =
        HexFormat.of()
            .parseHex("ffe100224578696600004d4d002a00000008000101120003000000010006000000000000");
    BufferedImage image =
        decodeImage(
            convertBytes(
                ByteBuffer.allocate(jpeg.length + exif.length)
                    .put(jpeg, 0, 2)
                    .put(exif)
                    .put(jpeg, 2, jpeg.length - 2)
                    .array()));
    assertThat(List.of(image.getWidth(), image.getHeight())).containsExactly(40, 80);
    assertThat(image.getRGB(20, 10) & 0xff).isGreaterThan(240);
    assertThat(image.getRGB(20, 70) & 0xff).isLessThan(15);
  }

  @Test
  void convertFile_headerDeclaresHugeImage_isRejectedBeforeDecoding() throws IOException {
    byte[] png = encodeImage(createImage(1, 1), "png");
    ByteBuffer.wrap(png).putInt(16, 40_000).putInt(20, 40_000);
    assertThat(convertBytes(png).notice()).contains("40000 × 40000", "megapixels");
  }

  @Test
  @Tag("e2e")
  void convertFile_heic_becomesJpeg() throws IOException {
    Response response = CONVERTER.convertFile(DocumentConversionTest.readFixture("photo.heic"));
    assertThat(response.mediaType()).isEqualTo("image/jpeg");
    assertThat(decodeImage(response).getWidth()).isEqualTo(128);
  }
}
