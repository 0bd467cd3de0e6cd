const MAX_DEPTH = 16;
const SYMBOLS = new Map(
  `alpha=α beta=β gamma=γ delta=δ epsilon=ε varepsilon=ε zeta=ζ eta=η theta=θ iota=ι
  kappa=κ lambda=λ mu=μ nu=ν xi=ξ pi=π rho=ρ sigma=σ tau=τ upsilon=υ phi=φ varphi=φ
  chi=χ psi=ψ omega=ω Gamma=Γ Delta=Δ Theta=Θ Lambda=Λ Xi=Ξ Pi=Π Sigma=Σ Phi=Φ Psi=Ψ
  Omega=Ω times=× cdot=· div=÷ pm=± mp=∓ le=≤ leq=≤ ge=≥ geq=≥ ne=≠ neq=≠ lt=< gt=>
  ll=≪ gg=≫ approx=≈ sim=∼ equiv=≡ propto=∝ to=→ rightarrow=→ leftarrow=← gets=←
  leftrightarrow=↔ longrightarrow=⟶ Rightarrow=⇒ Leftarrow=⇐ Leftrightarrow=⇔ implies=⇒
  iff=⇔ mapsto=↦ uparrow=↑ downarrow=↓ infty=∞ sum=∑ prod=∏ int=∫ partial=∂ nabla=∇
  in=∈ notin=∉ subset=⊂ subseteq=⊆ cup=∪ cap=∩ emptyset=∅ forall=∀ exists=∃ neg=¬
  land=∧ lor=∨ circ=∘ degree=° angle=∠ perp=⊥ mid=| ldots=… dots=… cdots=⋯ hbar=ℏ
  langle=⟨ rangle=⟩ lfloor=⌊ rfloor=⌋ lceil=⌈ rceil=⌉ checkmark=✓ left= right= big= Big=
  displaystyle= %=% $=$ &=& #=# _=_ {={ }=} !=`
    .split(/\s+/)
    .map((entry) => /** @type {[string, string]} */ (entry.split("="))),
);
const SCRIPT_CHARACTERS = "0123456789+-=()nix∘";
const SCRIPTS = { "^": "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿⁱˣ°", _: "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₙᵢₓ∘" };

/** @param {string} term */
const parenthesizeTerm = (term) => (/^([\p{N}.]+|√?.\p{No}*)$/u.test(term) ? term : `(${term})`);

/**
 * Converts simple LaTeX to Unicode text, as the channels do. A formula with an unsupported command
 * is unchanged.
 * @param {string} formula including its delimiters
 */
export function convertFormula(formula) {
  const delimiterLength = /^\$(?!\$)/.test(formula) ? 1 : 2;
  const tokens =
    formula.slice(delimiterLength, -delimiterLength).match(/\\[a-zA-Z]+|\\?./gsu) ?? [];
  let index = 0;
  let unsupported = false;
  const markUnsupported = () => {
    unsupported = true;
    return "";
  };

  /** @type {(depth: number) => string} */
  const readSequence = (depth) => {
    let text = "";
    while (!unsupported && index < tokens.length && tokens[index] !== "}")
      text += readElement(depth);
    return text;
  };

  /** @type {(depth: number) => string} */
  const readArgument = (depth) => {
    while (tokens[index] === " ") index++;
    return readElement(depth + 1);
  };

  /** @type {(depth: number) => string} */
  const readElement = (depth) => {
    if (depth > MAX_DEPTH || index >= tokens.length) return markUnsupported();
    const token = tokens[index++];
    if (token === "{") {
      const group = readSequence(depth + 1);
      return index++ < tokens.length ? group : markUnsupported();
    }
    if (token === "^" || token === "_") {
      const text = readArgument(depth);
      const script = [...text].map((part) => SCRIPTS[token][SCRIPT_CHARACTERS.indexOf(part)]);
      return script.every(Boolean) ? script.join("") : token + parenthesizeTerm(text);
    }
    if (/^(~|\\([,;: ]|q?quad))$/.test(token)) return " ";
    if (!token.startsWith("\\")) return token;
    const name = token.slice(1);
    if (/^[dt]?frac$/.test(name)) {
      const followsDigit = /^\d$/.test(tokens[index - 2] ?? "");
      const fraction = `${parenthesizeTerm(readArgument(depth))}/${parenthesizeTerm(readArgument(depth))}`;
      return followsDigit || /^[\p{L}\d^]/u.test(tokens[index] ?? "") ? `(${fraction})` : fraction;
    }
    if (name === "sqrt" && tokens[index] !== "[")
      return `√${parenthesizeTerm(readArgument(depth))}`;
    if (/^(text(bf|it)?|math(rm|bf|it|bb|cal)|operatorname|boxed)$/.test(name))
      return readArgument(depth);
    if (/^(sin|cos|tan|log|ln|exp|lim|min|max|det|gcd|bmod)$/.test(name)) return name;
    return SYMBOLS.get(name) ?? markUnsupported();
  };

  const text = readSequence(0).trim();
  return unsupported || index < tokens.length || !text ? formula : text.replace(/\s+/g, " ");
}
