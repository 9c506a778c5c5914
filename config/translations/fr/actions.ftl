### Model-translated from the English.

once_button = Une fois
always_button = Toujours
ask_to_run = Exécuter ceci dans le bac à sable ?
ask_to_run_for = Exécuter ceci pour { $room }, dans le bac à sable de cette discussion ?
ask_to_run_unconfined = Exécuter ceci **sans bac à sable** ? La commande pourra lire et modifier tout ce que je peux, mes clés comprises.
takes_input = Elle tourne en arrière-plan, où je peux y saisir du texte sans redemander.
ask_to_run_on = Exécuter ceci sur **{ $node }** ?
ask_to_open = Ouvrir cette adresse ? Je l’ai composée après avoir lu du texte d’inconnus, vérifiez donc qu’elle ne contient rien de privé.
ask_to_type = Saisir ceci dans une page de { $host } ? Vérifiez qu’il n’y a rien de privé.
ask_to_follow = Continuer ici ? J’ai suivi plusieurs liens d’un inconnu, et mon choix parmi tant d’autres pourrait révéler quelque chose.
ask_to_go_on_alone = Continuer ici ? J’ai lu du texte d’inconnus, et ce tour n’a pas commencé par un message de vous.
ask_to_act_signed_in = Puis-je cliquer et écrire sur { $host } jusqu’à la fin de cette tâche ? Mon navigateur y est peut-être connecté.
ask_to_call = Appeler { $tool } avec ceci ? J’ai lu du texte d’inconnus, vérifiez donc que c’est bien ce que vous voulez.
ask_to_change_job = Modifier ainsi mes tâches ? Je viens de lire du texte d’inconnus, vérifiez donc que c’est bien ce que vous voulez.
needs_network = Elle aura accès au réseau, vérifiez donc qu’elle n’envoie rien de privé.
always_online = `/approve { $code } always` autorise aussi { $program } à l’avenir, avec tout argument simple et le réseau, quoi que j’aie lu.
ask_to_configure = Modifier ainsi ma configuration ?
ask_to_restart = Me redémarrer ? Les commandes en arrière-plan prendront fin.
ask_to_update = Me mettre à jour avec cette commande, puis redémarrer ?
always_program = `/approve { $code } always` autorise aussi { $program } à l’avenir, avec tout argument simple.
always_named = `/approve { $code } always` autorise aussi { $name } à l’avenir.
too_late = Trop tard pour { $what } : la tâche qui l’a demandé est terminée.
owner_is_asked = Il faut pour cela l’accord de mon propriétaire, et je l’ai demandé.
elevated = Ma prochaine commande dans les dix minutes s’exécutera hors du bac à sable, une fois que vous l’aurez approuvée.
not_elevated = Les commandes restent dans le bac à sable.
elevation_is_off = `tools.elevated`, dans la configuration, garde vos commandes dans le bac à sable.

a_job_change = une modification des tâches
a_restart = un redémarrage
an_update = une mise à jour
