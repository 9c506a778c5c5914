### Model-translated from the English.

usage_by_person = Hoje, por pessoa
raise_button = Aumentar por hoje
budget_raised = Aumentado: hoje há mais um orçamento diário. Amanhã volta a valer o de sempre.
budget_not_raised = Nada mudou: esse botão já foi usado, ou o dia dele acabou.
