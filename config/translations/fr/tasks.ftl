### Model-translated from the English.

task_button = Autoriser pour cette tâche
task_hint = `/approve { $code } task` autorise aussi les autres commandes de cette tâche, dans le bac à sable et sans réseau.
task_hint_online = `/approve { $code } task` autorise aussi les autres commandes de cette tâche, dans le bac à sable et avec le réseau, quoi qu’elles affichent.
allowed_for_task = Autorisé pour cette tâche : { $what }, et les commandes suivantes.
always_script = `/approve { $code } always` autorise aussi { $script } avec tout argument simple, jusqu’à ce que les fichiers de la compétence changent.
always_script_online = `/approve { $code } always` autorise aussi { $script } avec tout argument simple et le réseau, quoi que j’aie lu, jusqu’à ce que les fichiers de la compétence changent.
only_this_time = Pour cette fois seulement : { $what }. Cette réponse ne peut pas couvrir davantage ici, je redemanderai donc la prochaine fois.
