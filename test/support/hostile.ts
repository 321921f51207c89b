/** Texts that some format would take for a formula, for markup or for a command. */
export const hostileTexts = [
  "=1+1",
  "+33 6 12 34 56 78",
  "- first point",
  "@SUM(A1:A2)",
  "'=already behind an apostrophe",
  " =behind a space",
  "a | b \\| c",
  '<b>bold</b> &amp; "quoted", a;=b',
  "]]><injected/>",
  "bell\u0007 escape\u001b[31m nul\u0000 end",
  "half \ud83d a pair, and \uffff",
  "_x0041_ is not an A",
  "one\n\n# two\n[link](http://127.0.0.1/) {a|b} {c}",
  "Été, œuvre, 日本語 😀",
];
