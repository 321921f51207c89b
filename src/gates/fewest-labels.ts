/** Fewer labelled cases than this say too little about a judge, for `calibrate`, `minAgreement` and `audit` alike. */
export const fewestLabels = 15;
