### Model-translated from the English.

queue_full = { $max } { $max ->
        [one] message attend
       *[other] messages attendent
    } ici, j’ignore donc les nouveaux le temps de rattraper mon retard.
too_fast = Cela fait plus de { $max } { $max ->
        [one] demande
       *[other] demandes
    } en une minute. Patientez un peu, puis redemandez.
too_many_steps = J’ai arrêté après { $max } { $max ->
        [one] étape
       *[other] étapes
    } sans avoir fini. Dites-moi si je dois continuer.
going_in_circles = Je répétais les mêmes étapes, j’ai donc arrêté. Dites-moi comment continuer.
calls_cut_short = Mes étapes dépassaient sans cesse la limite du modèle pour une réponse, j’ai donc arrêté. Essayez d’en demander moins à la fois.
cut_short = *(Coupé à la limite du modèle pour une réponse.)*
parked = Je n’arrive pas à joindre mon modèle pour l’instant, mais je continue d’essayer et répondrai à son retour.
no_answer = Désolé, je n’ai pas obtenu de réponse de mon modèle.
it_said = { $model } { $diagnosis }. Il a répondu : { $detail }
file_cut = `{ $name }` est trop long pour le prompt, son milieu est donc omis.
file_unreadable = `{ $name }` est exclu du prompt : { $why }.
room_memory_refused = Le fournisseur de mon modèle refuse les notes de cette discussion, je continue donc sans ROOM.md.
history_refused = Le fournisseur de mon modèle refuse notre conversation précédente, je continue donc sans elle.
changed_itself = J’ai modifié `{ $file }`. `pinchbot workspace undo { $revision }` annule cela.
renamed = Je m’appelle maintenant { $name }. `pinchbot workspace undo { $revision }` annule cela.
wakes_on = Dans les groupes, je réagis maintenant à : { $words }
compacted = J’ai compacté la conversation d’environ { $before } jetons à { $after }.
job_paused = J’ai suspendu la tâche { $id }, qui a échoué { $failures } fois de suite : { $why }. `pinchbot cron update { $id } --enabled true` la relance.
reminder_is_late = *(Ceci arrive en retard. C’était prévu pour : { $due }.)*
private_reminder_refused = C’est l’heure de votre rappel, mais je ne peux pas vous écrire en privé. Envoyez-moi un message privé pour que je le puisse la prochaine fois.
heartbeat_failed = Une vérification périodique a échoué, j’essaierai donc moins souvent jusqu’à ce que l’une réussisse. { $why }
listening_rests = La moitié du budget du jour est utilisée, donc jusqu’à demain je ne réponds que si on me parle.
timed_out = Le temps imparti est écoulé.
nothing_to_compact = Il n’y a encore rien à compacter.
not_compacted = Je n’ai pas obtenu de résumé, la conversation reste donc telle quelle.
tokens_used = { $input } jetons en entrée ({ $cached } en cache), { $output } en sortie

speaker_user = Utilisateur
speaker_me = Moi

guest_budget_spent = Vous avez épuisé votre budget du jour. Il repart demain.
chat_budget_spent = Le budget du jour de cette discussion est épuisé. Il repart demain.
unattended_budget_spent = Les tâches, les vérifications périodiques et les sous-agents ont épuisé leur budget quotidien et se reposent jusqu’à demain. `pinchbot usage` montre où il est passé, et `unattended` dans `limits.dailyTokens` ou `limits.dailyDollars` le fixe.
owner_budget_spent = Votre budget quotidien est épuisé. Il repart demain, ou augmentez `owner` dans `limits.dailyTokens` ou `limits.dailyDollars`.
guests_refused = Les invités de { $chat } sont refusés pour aujourd’hui : le budget quotidien `{ $key }` dans `limits` est épuisé.

model_bad_key = a refusé la clé d’API, définissez-en donc une nouvelle et redémarrez-moi
model_no_credit = n’a plus de crédit ou a dépassé son plafond de dépenses
model_overflow = ne peut pas contenir le prompt ; réglez `agents.defaults.contextTokens` sur la taille de sa fenêtre
model_out_of_reach = est resté injoignable, j’ai donc renoncé à ce message
model_output_limit = a atteint sa limite pour une réponse avant d’en avoir une ; un niveau de /think plus bas, ou un `maxTokens` plus élevé pour ce modèle, peut aider
model_gave_nothing = n’a pas répondu ; si cela continue, /new peut aider
