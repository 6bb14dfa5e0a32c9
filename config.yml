recipe: default.v1
assistant_id: bank-help-desk
language: en

pipeline:
- name: WhitespaceTokenizer
- name: rasa_topid.nlu.SemanticEntityExtractor
- name: EntitySynonymMapper
- name: rasa_topid.nlu.SemanticClassifier
- name: rasa_topid.nlu.OpenIntentDetector
- name: rasa_topid.nlu.OpenIntentExtractor
- name: rasa_topid.nlu.AmbiguityDetector
  always_confirm: [close_account, unblock_card]

policies:
- name: RulePolicy
- name: AugmentedMemoizationPolicy
  max_history: 3
- name: rasa_topid.policy.ClarificationPolicy
