package org.example.irc;

import java.util.ArrayList;
import java.util.List;

/**
 * One line of the IRC protocol.
 *
 * @param source {@code nick!user@host} or a server's name; empty if the line has none
 */
record IrcLine(String source, String command, List<String> parameters) {
  static IrcLine parse(String line) {
    String[] sourceAndRest =
        line.startsWith(":") ? line.substring(1).split(" +", 2) : new String[] {"", line};
    String[] middleAndTrailing = sourceAndRest[sourceAndRest.length - 1].split(" :", 2);
    List<String> words = new ArrayList<>(List.of(middleAndTrailing[0].strip().split(" +")));
    if (middleAndTrailing.length == 2) {
      words.add(middleAndTrailing[1]);
    }
    return new IrcLine(sourceAndRest[0], words.getFirst(), words.subList(1, words.size()));
  }

  /** Returns the parameter at {@code index}; empty if there is none. */
  String getParameter(int index) {
    return index < parameters.size() ? parameters.get(index) : "";
  }

  String getText() {
    return parameters.isEmpty() ? "" : parameters.getLast();
  }

  String getNick() {
    return source.split("!", 2)[0];
  }

  /** Returns true for the numeric replies 400 to 599. */
  boolean isError() {
    return command.matches("[45]\\d\\d");
  }

  static boolean isChannel(String target) {
    return target.startsWith("#") || target.startsWith("&");
  }

  /** Returns true if {@code name} is one recipient, and cannot add parameters or lines. */
  static boolean isTarget(String name) {
    return name.matches("[^\\p{Cntrl} ,:$][^\\p{Cntrl} ,]{0,49}");
  }

  /** Names are case-insensitive in ASCII on every network. */
  static String foldCase(String name) {
    var folded = new StringBuilder();
    name.chars()
        .forEach(unit -> folded.append((char) (unit < 128 ? Character.toLowerCase(unit) : unit)));
    return folded.toString();
  }
}
