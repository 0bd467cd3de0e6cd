package dev.laneway.server;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.websocketx.WebSocketCloseStatus;

/**
 * A Netty user event that closes a connection. The active handler reports it as an HTTP response or
 * a WebSocket close frame.
 *
 * @param reason at most 123 bytes, the limit of a close frame
 */
record CloseEvent(WebSocketCloseStatus closeStatus, HttpResponseStatus httpStatus, String reason) {
  static CloseEvent ofOverload(String reason) {
    return new CloseEvent(
        WebSocketCloseStatus.TRY_AGAIN_LATER, HttpResponseStatus.SERVICE_UNAVAILABLE, reason);
  }

  static CloseEvent ofOversizedMessage(String reason) {
    return new CloseEvent(
        WebSocketCloseStatus.MESSAGE_TOO_BIG, HttpResponseStatus.REQUEST_ENTITY_TOO_LARGE, reason);
  }

  static CloseEvent ofPolicyViolation(String reason) {
    return new CloseEvent(
        WebSocketCloseStatus.POLICY_VIOLATION, HttpResponseStatus.BAD_REQUEST, reason);
  }
}
