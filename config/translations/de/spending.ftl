### Model-translated from the English.

usage_by_person = Heute, nach Person
raise_button = Für heute erhöhen
budget_raised = Erhöht: Für heute gibt es ein weiteres Tagesbudget. Morgen gilt wieder das übliche.
budget_not_raised = Nichts hat sich geändert: Dieser Knopf wurde schon benutzt, oder sein Tag ist vorbei.
