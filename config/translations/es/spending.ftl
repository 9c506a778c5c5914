### Model-translated from the English.

usage_by_person = Hoy, por persona
raise_button = Ampliarlo por hoy
budget_raised = Ampliado: hoy hay un presupuesto diario más. Mañana vuelve el habitual.
budget_not_raised = No ha cambiado nada: ese botón ya se usó, o su día ha terminado.
