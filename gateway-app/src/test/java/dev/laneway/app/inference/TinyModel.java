package dev.laneway.app.inference;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import okio.Buffer;

/**
 * Generates a deterministic GGUF model with the llama architecture. Its attention and feed-forward
 * weights are zero, so each token depends only on the previous one: a letter is followed by the
 * next letter, and any other token by {@code a}. Each character is one token.
 */
final class TinyModel {
  static final String ALPHABET = "abcdefghijklmnopqrstuvwxyz";
  static final int MAX_CONTEXT_LENGTH = 65_536;

  private static final int WIDTH = 64;
  private static final int ALIGNMENT = 32;
  private static final int UINT32 = 4;
  private static final int INT32 = 5;
  private static final int FLOAT32 = 6;
  private static final int STRING = 8;
  private static final int ARRAY = 9;
  private static final int CONTROL_TOKEN_COUNT = 5;
  private static final int END_TOKEN = 4;
  private static final int FIRST_LETTER_TOKEN = CONTROL_TOKEN_COUNT + 256;

  private final Buffer metadata = new Buffer();
  private final Buffer tensorInfos = new Buffer();
  private final Buffer tensorData = new Buffer();
  private int metadataCount;
  private int tensorCount;

  private TinyModel() {}

  /** Writes a model that answers with the alphabet, repeatedly if {@code endless} is true. */
  static Path writeModel(Path file, boolean endless) throws IOException {
    var model = new TinyModel();
    model.addHyperparameters();
    model.addWeights(model.addTokenizer(), endless);
    Buffer output =
        new Buffer()
            .writeUtf8("GGUF")
            .writeIntLe(3)
            .writeLongLe(model.tensorCount)
            .writeLongLe(model.metadataCount);
    output.writeAll(model.metadata);
    output.writeAll(model.tensorInfos);
    output.write(new byte[Math.floorMod(-output.size(), ALIGNMENT)]).writeAll(model.tensorData);
    return Files.write(file, output.readByteArray());
  }

  private void addHyperparameters() {
    writeString(addKey("general.architecture", STRING), "llama");
    addKey("general.file_type", UINT32).writeIntLe(0);
    Map.of(
            "context_length",
            MAX_CONTEXT_LENGTH,
            "embedding_length",
            WIDTH,
            "feed_forward_length",
            WIDTH,
            "block_count",
            1,
            "attention.head_count",
            2,
            "attention.head_count_kv",
            2)
        .forEach((name, value) -> addKey("llama." + name, UINT32).writeIntLe(value));
    addKey("llama.attention.layer_norm_rms_epsilon", FLOAT32)
        .writeIntLe(Float.floatToIntBits(1e-5f));
  }

  /** Returns the vocabulary size. */
  private int addTokenizer() {
    List<String> tokens =
        new ArrayList<>(List.of("<unk>", "<s>", "</s>", "<|im_start|>", "<|im_end|>"));
    IntStream.range(0, 256).forEach(value -> tokens.add("<0x%02X>".formatted(value)));
    (ALPHABET + "▁").chars().forEach(letter -> tokens.add(Character.toString(letter)));
    writeString(addKey("tokenizer.ggml.model", STRING), "llama");
    addKey("tokenizer.ggml.tokens", ARRAY).writeIntLe(STRING).writeLongLe(tokens.size());
    tokens.forEach(token -> writeString(metadata, token));
    addKey("tokenizer.ggml.scores", ARRAY)
        .writeIntLe(FLOAT32)
        .writeLongLe(tokens.size())
        .write(new byte[tokens.size() * Float.BYTES]);
    addKey("tokenizer.ggml.token_type", ARRAY).writeIntLe(INT32).writeLongLe(tokens.size());
    for (int token = 0; token < tokens.size(); token++) {
      // The types are 3 for a control token, 6 for a byte and 1 for text.
      metadata.writeIntLe(token < CONTROL_TOKEN_COUNT ? 3 : token < FIRST_LETTER_TOKEN ? 6 : 1);
    }
    addKey("tokenizer.ggml.bos_token_id", UINT32).writeIntLe(1);
    addKey("tokenizer.ggml.eos_token_id", UINT32).writeIntLe(END_TOKEN);
    return tokens.size();
  }

  private void addWeights(int vocabularySize, boolean endless) {
    var embeddings = new float[vocabularySize * WIDTH];
    var output = new float[vocabularySize * WIDTH];
    for (int token = 0; token < vocabularySize; token++) {
      int letter = token - FIRST_LETTER_TOKEN;
      int dimension = letter >= 0 && letter < ALPHABET.length() ? letter + 1 : 0;
      int tokenAfterZ = endless ? FIRST_LETTER_TOKEN : END_TOKEN;
      int nextToken = dimension == ALPHABET.length() ? tokenAfterZ : FIRST_LETTER_TOKEN + dimension;
      embeddings[token * WIDTH + dimension] = 1;
      output[nextToken * WIDTH + dimension] = 10;
    }
    var ones = new float[WIDTH];
    Arrays.fill(ones, 1);
    addTensor("token_embd", embeddings);
    addTensor("output", output);
    List.of("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm")
        .forEach(name -> addTensor(name, ones));
    List.of("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down")
        .forEach(name -> addTensor("blk.0." + name, new float[WIDTH * WIDTH]));
  }

  /** Adds a tensor whose rows have {@code WIDTH} values, which keeps its data aligned. */
  private void addTensor(String name, float[] values) {
    tensorCount++;
    writeString(tensorInfos, name + ".weight");
    if (values.length == WIDTH) {
      tensorInfos.writeIntLe(1).writeLongLe(WIDTH);
    } else {
      tensorInfos.writeIntLe(2).writeLongLe(WIDTH).writeLongLe(values.length / WIDTH);
    }
    tensorInfos.writeIntLe(0).writeLongLe(tensorData.size());
    for (float value : values) {
      tensorData.writeIntLe(Float.floatToIntBits(value));
    }
  }

  private Buffer addKey(String key, int type) {
    metadataCount++;
    writeString(metadata, key);
    return metadata.writeIntLe(type);
  }

  private static void writeString(Buffer buffer, String text) {
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    buffer.writeLongLe(bytes.length).write(bytes);
  }
}
