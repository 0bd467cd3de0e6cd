package dev.laneway.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.plugin.server.MethodException;
import java.io.ByteArrayInputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.jspecify.annotations.Nullable;

/** Any client input either decodes to a request or is rejected with a {@link MethodException}. */
final class FramePropertiesTest {
  private static final RpcCodec CODEC = new RpcCodec();
  private static final String SECRET = "hunter2";

  record Frame(String type, String id, String method, Object params) {}

  record Part(String name, long size) {}

  record Params(String text, int limit, List<Part> parts, @Nullable Boolean flag) {}

  @Property(seed = "1")
  void decodeRequest_encodedFrame_roundTrips(
      @ForAll String id, @ForAll String text, @ForAll int limit) {
    var params = new Params(text, limit, List.of(new Part(id, limit)), null);

    RpcCodec.Request request = decodeRequest(encodeRequest(id, params));

    assertThat(request.id()).isEqualTo(id);
    assertThat(CODEC.bindParams(request.params(), Params.class)).isEqualTo(params);
  }

  @Property(seed = "2")
  void decodeRequest_corruptFrame_neverQuotesInput(
      @ForAll @IntRange(max = 200) int index, @ForAll byte value, @ForAll boolean truncated) {
    byte[] frame = encodeRequest("1", new Params(SECRET, 1, List.of(new Part(SECRET, 2)), true));
    frame[index % frame.length] = value;

    assertBoundOrRejected(truncated ? Arrays.copyOf(frame, index % frame.length + 1) : frame);
  }

  @Property(seed = "3")
  void bindParams_arbitraryJson_bindsOrRejects(@ForAll("generateValues") Object params) {
    assertBoundOrRejected(encodeRequest("1", params));
  }

  @Provide
  Arbitrary<Object> generateValues() {
    Arbitrary<Object> leaves =
        Arbitraries.of(SECRET, "", "7", -1, 0.5, 1e300, Long.MAX_VALUE, true, Optional.empty());
    Arbitrary<String> keys = Arbitraries.of("text", "limit", "parts", "flag", "name", "size");
    return Arbitraries.recursive(
        () -> leaves,
        inner ->
            Arbitraries.<Object>oneOf(
                List.of(
                    leaves, inner.list().ofMaxSize(2), Arbitraries.maps(keys, inner).ofMaxSize(4))),
        3);
  }

  private static void assertBoundOrRejected(byte[] frame) {
    try {
      Params params = CODEC.bindParams(decodeRequest(frame).params(), Params.class);
      assertThat(params.text()).isNotNull();
      assertThat(params.parts()).allSatisfy(part -> assertThat(part.name()).isNotNull());
    } catch (MethodException exception) {
      assertThat(exception.getMessage()).isNotBlank().doesNotContain(SECRET);
    }
  }

  private static byte[] encodeRequest(String id, Object params) {
    return CODEC.encodeFrame(new Frame("req", id, "test", params));
  }

  private static RpcCodec.Request decodeRequest(byte[] frame) {
    return CODEC.decodeRequest(new ByteArrayInputStream(frame));
  }
}
