### Model-translated from the English.

usage_by_person = Aujourd’hui, par personne
raise_button = L’augmenter pour aujourd’hui
budget_raised = Augmenté : il y a un budget quotidien de plus pour aujourd’hui. Demain, le budget habituel revient.
budget_not_raised = Rien n’a changé : ce bouton a déjà servi, ou sa journée est passée.
