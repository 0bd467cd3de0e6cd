package dev.laneway.support.markdown;

import static java.util.stream.Collectors.toUnmodifiableMap;

import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Converts simple LaTeX to Unicode text. A formula with an unsupported command is unchanged. */
final class LatexConverter {
  private static final int MAX_DEPTH = 16;
  private static final Map<String, String> SYMBOLS =
      Stream.of(
              """
              alpha=α beta=β gamma=γ delta=δ epsilon=ε varepsilon=ε zeta=ζ eta=η theta=θ iota=ι
              kappa=κ lambda=λ mu=μ nu=ν xi=ξ pi=π rho=ρ sigma=σ tau=τ upsilon=υ phi=φ varphi=φ
              chi=χ psi=ψ omega=ω Gamma=Γ Delta=Δ Theta=Θ Lambda=Λ Xi=Ξ Pi=Π Sigma=Σ Phi=Φ Psi=Ψ
              Omega=Ω times=× cdot=· div=÷ pm=± mp=∓ le=≤ leq=≤ ge=≥ geq=≥ ne=≠ neq=≠ lt=< gt=>
              ll=≪ gg=≫ approx=≈ sim=∼ equiv=≡ propto=∝ to=→ rightarrow=→ leftarrow=← gets=←
              leftrightarrow=↔ longrightarrow=⟶ Rightarrow=⇒ Leftarrow=⇐ Leftrightarrow=⇔ implies=⇒
              iff=⇔ mapsto=↦ uparrow=↑ downarrow=↓ infty=∞ sum=∑ prod=∏ int=∫ partial=∂ nabla=∇
              in=∈ notin=∉ subset=⊂ subseteq=⊆ cup=∪ cap=∩ emptyset=∅ forall=∀ exists=∃ neg=¬
              land=∧ lor=∨ circ=∘ degree=° angle=∠ perp=⊥ mid=| ldots=… dots=… cdots=⋯ hbar=ℏ
              langle=⟨ rangle=⟩ lfloor=⌊ rfloor=⌋ lceil=⌈ rceil=⌉ checkmark=✓ left= right= big= Big=
              displaystyle= %=% $=$ &=& #=# _=_ {={ }=} !=
              """
                  .split("\\s+"))
          .map(entry -> entry.split("=", 2))
          .collect(toUnmodifiableMap(pair -> pair[0], pair -> pair[1]));
  private static final Set<String> FUNCTIONS =
      Set.of("sin", "cos", "tan", "log", "ln", "exp", "lim", "min", "max", "det", "gcd", "bmod");
  private static final String SCRIPT_CHARACTERS = "0123456789+-=()nix∘";
  private static final String SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿⁱˣ°";
  private static final String SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₙᵢₓ∘";
  private static final Pattern SINGLE_TERM = Pattern.compile("[\\p{N}.]+|√?.\\p{No}*");
  private static final Pattern WHITESPACE = Pattern.compile("\\s+");

  private final String source;
  private int index;
  private boolean unsupported;

  private LatexConverter(String source) {
    this.source = source;
  }

  /** Converts {@code formula}, which includes its delimiters. */
  static String convertFormula(String formula) {
    int delimiterLength = formula.startsWith("$") && !formula.startsWith("$$") ? 1 : 2;
    var converter =
        new LatexConverter(formula.substring(delimiterLength, formula.length() - delimiterLength));
    String text = converter.readSequence(0);
    return converter.unsupported || converter.index < converter.source.length() || text.isBlank()
        ? formula
        : WHITESPACE.matcher(text.strip()).replaceAll(" ");
  }

  /** Reads up to the next unmatched closing brace. */
  private String readSequence(int depth) {
    var text = new StringBuilder();
    while (!unsupported && index < source.length() && source.charAt(index) != '}') {
      text.append(readElement(depth));
    }
    return text.toString();
  }

  private String readElement(int depth) {
    if (depth > MAX_DEPTH || index >= source.length()) {
      return markUnsupported();
    }
    int codePoint = source.codePointAt(index);
    index += Character.charCount(codePoint);
    return switch (codePoint) {
      case '{' -> {
        String group = readSequence(depth + 1);
        yield index++ < source.length() ? group : markUnsupported();
      }
      case '^' -> formatScript("^", readArgument(depth), SUPERSCRIPTS);
      case '_' -> formatScript("_", readArgument(depth), SUBSCRIPTS);
      case '\\' -> readCommand(depth);
      case '~' -> " ";
      default -> Character.toString(codePoint);
    };
  }

  private String readArgument(int depth) {
    while (source.startsWith(" ", index)) {
      index++;
    }
    return readElement(depth + 1);
  }

  private String readCommand(int depth) {
    int start = index;
    while (index < source.length()
        && source.charAt(index) < 128
        && Character.isLetter(source.charAt(index))) {
      index++;
    }
    if (index == start && index < source.length()) {
      index++;
    }
    String name = source.substring(start, index);
    return switch (name) {
      case "frac", "dfrac", "tfrac" -> {
        String fraction =
            parenthesizeTerm(readArgument(depth)) + "/" + parenthesizeTerm(readArgument(depth));
        // Without parentheses, an adjacent term would read as part of the fraction.
        boolean adjacent =
            (start > 1 && Character.isDigit(source.charAt(start - 2)))
                || (index < source.length()
                    && (Character.isLetterOrDigit(source.charAt(index))
                        || source.charAt(index) == '^'));
        yield adjacent ? "(" + fraction + ")" : fraction;
      }
      case "sqrt" ->
          source.startsWith("[", index)
              ? markUnsupported()
              : "√" + parenthesizeTerm(readArgument(depth));
      case "text",
          "textbf",
          "textit",
          "mathrm",
          "mathbf",
          "mathit",
          "mathbb",
          "mathcal",
          "operatorname",
          "boxed" ->
          readArgument(depth);
      case ",", ";", ":", " ", "quad", "qquad" -> " ";
      default ->
          FUNCTIONS.contains(name)
              ? name
              : SYMBOLS.containsKey(name) ? SYMBOLS.get(name) : markUnsupported();
    };
  }

  private String markUnsupported() {
    unsupported = true;
    return "";
  }

  private static String formatScript(String operator, String text, String replacements) {
    var script = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      int replacementIndex = SCRIPT_CHARACTERS.indexOf(text.charAt(i));
      if (replacementIndex < 0) {
        return operator + parenthesizeTerm(text);
      }
      script.append(replacements.charAt(replacementIndex));
    }
    return script.toString();
  }

  static String toSuperscript(String text) {
    return formatScript("^", text, SUPERSCRIPTS);
  }

  static String toSubscript(String text) {
    return formatScript("_", text, SUBSCRIPTS);
  }

  private static String parenthesizeTerm(String term) {
    return SINGLE_TERM.matcher(term).matches() ? term : "(" + term + ")";
  }
}
