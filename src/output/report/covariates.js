// The effects of the covariates, from fit.json's `covariates`.

const NO_ESTIMATE = {
  constant: "The same for every pair, so it is left out",
  collinear: "Collinear with earlier terms, the blocks or the degrees, so it is left out",
  separating: "Perfectly separating: it tells edges from other pairs without fail, so its effect " +
    "has no finite estimate",
  skewed: "A few extreme values dominate it, so it is left out. Use their logarithms, or write " +
    "NA for codes such as 9999",
};

const isEstimated = (term) => term.status === "estimated";
const isDistance = (term) => term.term.startsWith("distance:");

// With enough digits to tell an interval's ends apart, since a small unit leaves them near 1.
function oddsRatio(term, value) {
  const digits = clamp(2 - Math.floor(Math.log10(term.standard_error)), 3, 6);
  return value ? figure(value, digits) : "out of range";
}

const intervalOf = (term) => term.interval.map((end) => oddsRatio(term, end)).join(" to ");

function describeCovariates() {
  if (!fit.covariates.length) return false;
  const clarity = (term) => Math.abs(term.effect) / term.standard_error;
  const words = highest(fit.covariates.filter(isEstimated), clarity, 3).flatMap((term) => [
    isDistance(term) ? " Each unit of distance in " : " Having the same ",
    element("b", {}, usersText(term.term.slice(term.term.indexOf(":") + 1))),
    ` multiplies the odds of an edge by ${oddsRatio(term, term.odds_ratio)} ` +
      `(95% interval ${intervalOf(term)}).`,
  ]);
  return [...words, " The blocks describe what the covariates, the attributes of each pair that " +
    "the fit was given, leave unexplained."];
}

function showCovariates() {
  byId("covariates-section").hidden = !fit.covariates.length;
  const estimate = (heading, format) =>
    numberColumn(heading, (term) => term, (term) => (isEstimated(term) ? format(term) : "–"));
  const remarks = wordsColumn("Remark", (term) => NO_ESTIMATE[term.status] || "");
  byId("covariates").append(fixedTable([
    wordsColumn("Term", (term) => term.term),
    estimate("Odds ratio", (term) => oddsRatio(term, term.odds_ratio)),
    estimate("95% interval", intervalOf),
    estimate("Effect", (term) => figure(term.effect, 4)),
    estimate("Standard error", (term) => figure(term.standard_error, 2)),
    estimate("Of which sampling", (term) => figure(term.sampling_error, 2)),
    ...(fit.covariates.every(isEstimated) ? [] : [remarks]),
  ], fit.covariates));
}
