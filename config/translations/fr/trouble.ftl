### Model-translated from the English.

set_aside = Désolé, ce message me fait planter à chaque fois, je l’ai donc mis de côté.
set_aside_in = Un message dans { $chat } m’a fait planter trois fois, je l’ai donc mis de côté. C’est le numéro { $id } dans `pinchbot why`.
unreadable_event = J’ai échoué trois fois à recevoir un envoi de { $account }, je l’ai donc ignoré. Le journal en dit plus.
step_failed = Désolé, quelque chose s’est mal passé de mon côté, j’ai donc mis ce message de côté.
message_given_up = J’échouais sans cesse sur un message, je l’ai donc mis de côté. C’est le numéro { $id } dans `pinchbot why` : { $why }
part_given_up = J’échouais sans cesse sur un message pour { $chat }, je l’ai donc mis de côté sans l’envoyer : { $why }
job_given_up = J’ai suspendu la tâche { $id }, que je ne peux pas lancer : { $why }
message_damaged = Désolé, un message de cette discussion a été endommagé dans mon stockage, une réponse est donc absente ou incomplète.
rows_damaged = Je ne peux pas lire ces lignes de ma base de données, je les ai donc mises de côté et continue sans elles : { $rows }. `pinchbot doctor` en dit plus.
more_rows = et { $count } de plus
grant_damaged = Une ligne de `grants` est l’une de vos décisions sur qui ou quoi est autorisé, et elle ne s’applique plus. Si vous aviez bloqué quelqu’un, refaites-le.
a_message = un message
parts_left_out = C’est trop long, donc { $count ->
        [one] la dernière partie n’a pas été envoyée
       *[other] les { $count } dernières parties n’ont pas été envoyées
    }.
too_many_reminders = Une personne peut avoir { $max } { $max ->
        [one] rappel
       *[other] rappels
    } par jour, ses autres rappels sont donc ignorés jusqu’à demain.
store_failing = Je ne peux pas écrire dans ma base de données, je ne prends donc aucun message. Je reprendrai de moi-même dès qu’elle fonctionnera : { $why }
config_refused = La configuration a changé, et je garde la dernière qui fonctionnait : { $why }
config_taken_back = La nouvelle configuration n’a pas fonctionné, j’ai donc remis l’ancienne : { $why }
barred = Je ne peux pas écrire à { $chat } sur { $account } : { $why }. Ce qui lui était destiné est abandonné.
no_thread = Je ne peux pas ouvrir de fils dans { $chat }, je réponds donc dans le salon : { $why }.

token_in_config_refused = { $account } a refusé le jeton du bot dans { $file }. Obtenez-en un { $source }.
token_refused = { $account } a refusé le jeton du bot. Obtenez-en un { $source }, et définissez { $variable } dans l’environnement ou dans { $file }.
account_stopped = { $account } s’est arrêté : { $why }
