/** The built-in formats that change a number's meaning or spelling (ECMA-376, part 1, 18.8.30). */
export function builtInFormat(id: number): string {
  if ((id >= 14 && id <= 17) || id === 22 || (id >= 27 && id <= 36) || (id >= 50 && id <= 58)) return "yyyy-mm-dd";
  if ((id >= 18 && id <= 21) || (id >= 45 && id <= 47)) return "hh:mm";
  return { 2: "0.00", 4: "0.00", 9: "0%", 10: "0.00%" }[id] ?? "General";
}

const day = 86_400;
const daysBefore1970 = { 1900: 25_569, 1904: 24_107 };

/**
 * A cell's number as text, with the zeros and the percent sign that its format shows. It is never rounded, and what
 * depends on the reader's country is left out: dates are in ISO 8601, and thousands are not grouped.
 */
export function spellNumber(value: number, format: string, epoch: 1900 | 1904): string {
  const [code = ""] = format.replace(/"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|General/gi, "").split(";");
  if (/[ymdhs]/i.test(code)) return spellTime(value, code, epoch);
  const percent = code.includes("%") ? "%" : "";
  // Excel keeps 15 digits. The others are noise from binary fractions.
  const exact =
    Number.isSafeInteger(value) && !percent ? value : Number((percent ? value * 100 : value).toPrecision(15));
  const [, sign, whole, fraction = ""] = /^(-?)(\d+)(?:\.(\d+))?$/.exec(`${exact}`) ?? [];
  if (whole === undefined || /e/i.test(code)) return `${exact}${percent}`;
  const [wholeZeros = "", fractionZeros = ""] = code.replace(/[^0.]/g, "").split(".");
  const decimals = fraction.padEnd(fractionZeros.length, "0");
  return `${sign}${whole.padStart(wholeZeros.length, "0")}${decimals && "."}${decimals}${percent}`;
}

function spellTime(days: number, code: string, epoch: 1900 | 1904): string {
  const moment = new Date(Math.round((days - daysBefore1970[epoch]) * day) * 1000);
  if (Number.isNaN(moment.getTime())) return `${days}`;
  const [date = "", clock = ""] = moment.toISOString().split("T");
  const time = clock.slice(0, 8).replace(/:00$/, "");
  if (/[yd]/i.test(code) || !/[hs]/i.test(code)) return time === "00:00" ? date : `${date} ${time}`;
  const hours = Math.floor(Math.round(days * day) / 3600);
  return `${hours}`.padStart(2, "0") + time.slice(2);
}
