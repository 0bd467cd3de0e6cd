import { convertFormula } from "./latex.js";

// Characters that Markdown would misread are replaced with Unicode noncharacters while a paragraph
// is parsed. The rules are those of the channels' SyntaxMask.
const MASKED_CHARACTERS = "\\*_\n~";
const MASKS = "\uFDD0\uFDD1\uFDD2\uFDD3\uFDD7";
const FORMULA_START = "\uFDD4";
const FORMULA_END = "\uFDD5";
/** Separates a delimiter from punctuation, so that it can open or close emphasis. */
const SEPARATOR = "\uFDD6";

const FORMULA = [
  /\$\$(?=[^$`]{0,1000}?[\\^_=])[^$`]{1,1000}\$\$/u,
  /\$(?=[a-zA-Z]\$|[^$`\n]{0,200}?(?:\\[a-zA-Z%]|\^| = |_\{|(?<![a-zA-Z])[a-zA-Z]_))(?![\s{(]|[A-Z]{2}|\w{2,40}:?\\[A-Z])[^$`\n]{1,200}(?<![\s\\])\$(?!\w)/u,
  /\\\((?=[^`\n]{0,300}?[\\^_=+<>][^)]| ?\w ?\\\))[^`\n]{1,300}?\\\)/u,
  /\\\[(?=[^`\]]{0,1000}?(?:[\^=]|\\[a-zA-Z]))[^`]{1,1000}?\\\]/u,
];
const PATH_START = [
  /(?<=\b[A-Za-z]:)\\(?!\\)/u,
  /(?<![\w:\\])\\\\(?=[\w.$?-]{1,64}\\(?!\\))/u,
  /(?<=[\p{L}\p{N}%.~])\\(?=[\p{L}\p{N}]|\.\p{L}|__\w)/u,
  /(?<=%|(?<!\w)\.)\\(?=[_.$])/u,
  /(?<!\\)\\(?=[dws][+*{])/u,
];
const PATH_REMAINDER =
  /(?:[^\s\\`|]{0,80}(?: [\p{L}\p{N}(][^\s\\`|]{0,40}){0,3}\\(?![([])){0,40}(?:[^\s`|*]|(?<=\\)\*(?!\*)){0,255}/u;
const SPECIAL_NAME =
  /(?<![\w\\])(?:__(?:init|main|name|file|all|doc|dict|class|slots|str|repr|len|iter|next|call|new|del|eq|lt|hash|add|enter|exit|[gs]et(?:attr|item)|future|version|pycache|proto|tests|mocks)__|(?<=[./])__[a-z]{1,30}__|__[a-z]{1,30}(?:__(?=[(/]|\.[a-z])|_[a-z]{1,30}__))(?!\w)/u;
const GLOB_WILDCARD = /(?<=\/)\*{1,2}(?=\/|\.\w)/u;
const CJK = /[\u2E80-\uD7A3\uFF01-\uFF60\p{Ideographic}]/u;

/** @param {RegExp[]} patterns */
const joinPatterns = (patterns) => `(?:${patterns.map(({ source }) => source).join("|")})`;
const LITERAL = new RegExp(
  `(?<![\\\\$\\w])(${joinPatterns(FORMULA)})|${joinPatterns(PATH_START)}${PATH_REMAINDER.source}|${joinPatterns([SPECIAL_NAME, GLOB_WILDCARD])}`,
  "gu",
);

/**
 * Markdown requires a space outside a delimiter beside punctuation, which CJK text omits.
 * @param {string} punctuation
 * @param {string} letter
 */
const needsSeparator = (punctuation, letter) =>
  CJK.test(punctuation + letter) && /[\p{L}\d]/u.test(letter) && /[^\p{L}\d\s]/u.test(punctuation);

/** @param {string} text */
export const maskSyntax = (text) =>
  unmaskSyntax(text)
    .replace(LITERAL, (literal, formula) => {
      const masked = literal.replace(
        /[\\*_\n~]/g,
        (part) => MASKS[MASKED_CHARACTERS.indexOf(part)],
      );
      return formula ? FORMULA_START + masked + FORMULA_END : masked;
    })
    .replace(/(?<=([^*~\\]))(?:\*+|~+)(?=([^*~]))/gu, (delimiter, before, after) => {
      if (needsSeparator(before, after)) return SEPARATOR + delimiter;
      return needsSeparator(after, before) ? delimiter + SEPARATOR : delimiter;
    });

/** @param {string} text */
export const unmaskSyntax = (text) =>
  text.replace(/[\uFDD0-\uFDD7]/g, (mask) => MASKED_CHARACTERS[MASKS.indexOf(mask)] ?? "");

/**
 * Unmasks text outside code, and converts its formulas.
 * @param {string} text
 */
export const unmaskProse = (text) =>
  unmaskSyntax(
    text.replace(/\uFDD4[^\uFDD4\uFDD5]*\uFDD5/g, (formula) =>
      convertFormula(unmaskSyntax(formula)),
    ),
  );
