package dev.laneway.store;

import static dev.laneway.store.JsonTrees.createObject;
import static dev.laneway.store.JsonTrees.getBoolean;
import static dev.laneway.store.JsonTrees.getList;
import static dev.laneway.store.JsonTrees.getNullableString;
import static dev.laneway.store.JsonTrees.getString;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.session.Conversations.Destination;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.MessageContent;
import dev.laneway.store.model.MessageKey;
import dev.laneway.store.model.MessageSource;

/** The JSON form of the message parts that forwarded requests and notifications share. */
final class MessageJson {
  private MessageJson() {}

  /** Returns an object with the fields {@code channel}, {@code account} and {@code chat}. */
  static ObjectNode encodeChat(AccountId account, String chat) {
    return createObject()
        .put("channel", account.channel())
        .put("account", account.name())
        .put("chat", chat);
  }

  static AccountId decodeAccount(JsonNode json) {
    return new AccountId(getString(json, "channel"), getString(json, "account"));
  }

  static ObjectNode encodeSource(MessageSource source) {
    ObjectNode json =
        encodeChat(source.account(), source.address().chat())
            .put("thread", source.address().thread())
            .put("id", source.id())
            .put("senderId", source.senderId())
            .put("senderName", source.senderName())
            .put("role", StoredCodes.ROLE.encode(source.role()))
            .put("isGroup", source.isGroup())
            .putPOJO(
                "accessAttributes",
                JsonArrayCodec.ACCESS_ATTRIBUTES.toTrees(source.accessAttributes()));
    Destination deliverTo = source.deliverTo();
    return deliverTo == null
        ? json
        : json.set("deliverTo", JsonArrayCodec.DESTINATIONS.toTree(deliverTo));
  }

  static MessageSource decodeSource(JsonNode json) {
    return new MessageSource(
        decodeAccount(json),
        new Address(getString(json, "chat"), getNullableString(json, "thread")),
        getString(json, "id"),
        getString(json, "senderId"),
        getString(json, "senderName"),
        StoredCodes.ROLE.decode(getString(json, "role")),
        getBoolean(json, "isGroup"),
        getList(json, "accessAttributes", JsonArrayCodec.ACCESS_ATTRIBUTES::fromTree),
        json.has("deliverTo") ? JsonArrayCodec.DESTINATIONS.fromTree(json.get("deliverTo")) : null);
  }

  static ObjectNode encodeKey(MessageKey key) {
    return encodeChat(key.account(), key.chat()).put("id", key.id());
  }

  static MessageKey decodeKey(JsonNode json) {
    return new MessageKey(decodeAccount(json), getString(json, "chat"), getString(json, "id"));
  }

  static ObjectNode encodeContent(MessageContent content) {
    return createObject()
        .put("text", content.text())
        .put("quote", content.quote())
        .putPOJO("files", JsonArrayCodec.FILES.toTrees(content.files()))
        .putPOJO("downloads", JsonArrayCodec.DOWNLOADS.toTrees(content.downloads()))
        .put("album", content.album());
  }

  static MessageContent decodeContent(JsonNode json) {
    return new MessageContent(
        getString(json, "text"),
        getString(json, "quote"),
        getList(json, "files", JsonArrayCodec.FILES::fromTree),
        getList(json, "downloads", JsonArrayCodec.DOWNLOADS::fromTree),
        getString(json, "album"));
  }
}
