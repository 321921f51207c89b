# What Barème assumes from a category's name. Case, accents and separators do not count.

# `verify` asks no source of these cases: no document answers them.
withoutSource: [sans-reponse, hors-perimetre, piege]

# `audit` counts these as edge cases, each of which should forbid a phrase.
edge: [limite, edge]

# `generate` drafts these, in these proportions, for a suite that names no category.
# drafting/categories.yaml describes each.
shares:
  factual: 12
  reference_lookup: 4
  multi_hop: 4
  cross_lingual: 3
  acronym: 2
  unanswerable: 5
