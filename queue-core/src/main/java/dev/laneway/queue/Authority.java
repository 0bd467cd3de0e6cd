package dev.laneway.queue;

/**
 * The permission to cancel or displace messages.
 *
 * @param sender the id that matches {@link Message#sender} of the holder's own messages
 * @param overOthers true if the permission extends to all senders' messages
 */
public record Authority(String sender, boolean overOthers) {
  public boolean covers(String otherSender) {
    return overOthers || sender.equals(otherSender);
  }
}
