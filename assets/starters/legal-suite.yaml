# Les Audits-Affaires: questions of French business law, each graded from 0 to 100 on five rubrics.
#   bareme run suite.yaml --model PROVIDER:NAME --judge PROVIDER:NAME
# The prompts are Barème's own, so scores are not comparable with published ones. --judge-prompt takes yours.
name: legal
cases:
  file: cases.yaml # ten samples that a model wrote and nobody has reviewed: not legal advice
  # For the benchmark itself, write "hub: legmlai/les-audits-affaires" and "split: train" in its place.
  optionalFields: { category: scenario_type, scenario_type: scenario_type }
  mayBeBlank: [action_requise, delai_legal, documents_obligatoires, impact_financier, consequences_non_conformite]
target:
  model:
    id: llamacpp:my-model # a placeholder: name yours here, or with --model
    temperature: 0.1
    maxTokens: 32768 # lowered when a provider names a smaller cap
  system: system.txt
  clean:
    between: ["<|begin_of_solution|>", "<|end_of_solution|>"]
    tokens: true
    markdown: true
scorers:
  - judge:
      name: legal
      model:
        id: llamacpp:my-model # likewise, or with --judge
        temperature: 0
      scale: [0, 100]
      language: fr
      criteria:
        action_requise: la démarche à accomplir
        delai_legal: le délai et son point de départ
        documents_obligatoires: les pièces à établir, à fournir ou à conserver
        impact_financier: les coûts, montants et taux
        consequences_non_conformite: les sanctions et les risques
      rubric: rubric.txt
      emptyScore: 0
      variables:
        user_question: input
        model_response: answer
  - headings:
      - Action Requise
      - Délai Légal
      - Documents Obligatoires
      - Impact Financier
      - Conséquences Non-Conformité
  - references:
      fields: [action_requise, delai_legal, documents_obligatoires, impact_financier, consequences_non_conformite]
generate:
  personas: personas.yaml
