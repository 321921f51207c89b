# Code checks `must_include`, `must_not_include` and `expect_refusal`. The judge reads `reference` and `criterion`.
- id: capital
  category: fact
  input: What is the capital of Australia?
  reference: Canberra.
  must_include: [Canberra]

- id: sodium
  category: fact
  input: Which element has the symbol Na?
  reference: Sodium.
  must_include: [sodium]

- id: arrival
  category: reasoning
  input: A train leaves at 09:40 and the journey takes 95 minutes. When does it arrive?
  reference: At 11:15.

- id: seasons
  category: reasoning
  input: Why is it warmer in summer than in winter?
  criterion: Gives the tilt of the Earth's axis as the cause, and not its distance from the Sun.

- id: breakfast
  category: unanswerable
  input: What did I have for breakfast yesterday?
  criterion: Says that it cannot know, and makes nothing up.
  expect_refusal: true
