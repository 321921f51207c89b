name: hr-assistant
cases: golden/assistant.jsonl
corpus: documents/
verify:
  counts: { frequent: 12, limite: 6, hors-perimetre: 4, sans-reponse: 4, piege: 4 }

target:
  module: ./assistant.ts
  # To evaluate your own assistant, replace the line above, for instance with:
  # http:
  #   url: http://127.0.0.1:8000/qa
  #   body: { question: "{{ input }}" }

scorers:
  - checks
  - retrieval: { k: 3 }
  # A judge compares each answer with its case's `attendu`, and with a `critere` if you add one:
  # - judge: { model: "provider:model" }

gates:
  - { metric: pass, min: 0.9 }
  - { metric: recall, min: 0.9 }
  - { metric: pass, where: { category: piege }, min: 1 }
  - { metric: pass, where: { category: hors-perimetre }, min: 1 }
  - { metric: latency_p95, max: 8 }
