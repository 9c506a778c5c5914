### Model-translated from the English.

hello_from = Bonjour, je suis { $name }. Comment puis-je vous aider ?
hello = Bonjour. Comment puis-je vous aider ?
fresh = On repart de zéro, avec `{ $model }`.
stopped = Arrêté.
nothing_to_stop = Vous n’avez rien en cours.
no_subagents = Aucun sous-agent n’est en cours.
subagents_usage = Vous n’avez pas ce sous-agent en cours. Utilisez `/subagents`, `/subagents stop NUMÉRO` ou `/subagents steer NUMÉRO TEXTE`.
steered = Transmis.
not_a_command = Pinchbot n’a pas de commande `/{ $name }`. /help en donne la liste.
skills_heading = Compétences :
no_such_skill = Cette compétence n’existe pas ici. /help en donne la liste.

setting_is = `/{ $name }` vaut maintenant `{ $value }`.
setting_usage = `/{ $name }` vaut `{ $value }`. Valeurs possibles : { $choices }.
only_in_groups = Ce réglage est pour les groupes.
models_heading = Choisissez avec `/model NUMÉRO`, ou revenez au modèle habituel avec `/model default` :
model_in_use = Cette discussion utilise `{ $model }`.
models_are_listed_in_private = Cette discussion utilise `{ $model }`. Changez-en avec `/model NOM`. /models dans notre discussion privée donne les choix.
model_not_allowed = Ce modèle n’est pas dans la liste de cette discussion.
model_not_listed = Ce modèle n’est pas dans la liste. /models l’affiche.

forget_room = Ceci efface définitivement tout ce que j’ai de cette discussion : son historique, sa mémoire, ses fichiers, ses tâches, ses demandes d’accord et les réponses non envoyées. Envoyez `/forget yes` dans les cinq minutes pour continuer.
forget_private = Ceci efface définitivement : l’historique de notre discussion, ses images, les fichiers de `received/`, les pages du canevas, les demandes d’accord, les réponses non envoyées, le journal des tâches passées et les anciennes versions de mes fichiers, si bien qu’aucune modification passée ne pourra être annulée. MEMORY.md, les notes quotidiennes, le reste de l’espace de travail et les tâches planifiées restent. Envoyez `/forget yes` dans les cinq minutes pour continuer.
not_forgotten = Je n’ai pas pu tout effacer : { $why }. Envoyez /forget pour réessayer.
forgotten = C’est oublié.

status_model = Modèle : `{ $model }`, réflexion { $thinking }
status_context = Contexte : environ { $used } jetons sur { $window }, avec { $messages } { $messages ->
        [one] message
       *[other] messages
    }
status_queue = En attente : { $waiting }, mode de file { $mode }
status_no_jobs = Tâches : aucune
status_jobs = Tâches : { $all }, dont { $in_rooms } d’autres discussions. Demandez-m’en la liste, ou lancez `{ $command }`.
status_private = Cette discussion est privée : j’ai ici tous mes fichiers.
status_shared = Cette discussion est partagée : je n’ai ici aucun fichier privé.
skills_left_out = { $count } { $count ->
        [one] compétence ne tient
       *[other] compétences ne tiennent
    } pas dans le prompt.
context_heading = À quoi sert, en gros, la fenêtre de { $window } jetons :

usage_here = Cette discussion
usage_everywhere = Toutes les discussions
usage_today = aujourd’hui
usage_month = 30 jours
usage_calls = { $calls } { $calls ->
        [one] appel
       *[other] appels
    }

you_are = Vous êtes `{ $id }`
in_chat = dans la discussion `{ $id }`
in_thread = fil `{ $id }`
on_server = sur le serveur `{ $id }`
comma = ,{" "}
full_stop = .

context_instructions = instructions
context_tools = outils
context_not_whole = { $file } (incomplet)
context_conversation = conversation
context_free = libre avant compactage

usage_by_model = Aujourd’hui, par modèle
usage_by_cause = Aujourd’hui, par cause
usage_by_chat = Aujourd’hui, par discussion

usage_cause = { $cause ->
        [chat] discussion
        [compaction] compactage
        [boot] démarrage
        [heartbeat] vérification périodique
        [job] tâche
        [subagent] sous-agent
        [upkeep] entretien de la mémoire
        [webhook] webhook
       *[other] { $cause }
    }
