/** Two of the code points that Unicode keeps for a program's internal use. */
const [opening, closing] = ["\uFDD0", "\uFDD1"];

/** Data in a form that no template reads as markup. It keeps its length, so that a fault's place stays right. */
export const escapeBraces = (data: string): string => data.replaceAll("{", opening).replaceAll("}", closing);

export const restoreBraces = (text: string): string => text.replaceAll(opening, "{").replaceAll(closing, "}");
