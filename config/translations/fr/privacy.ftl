### Model-translated from the English.

privacy_of_own_chat = Je garde notre conversation et mes notes jusqu’à ce que vous les effaciez.
privacy_of_record = Je garde les messages que je reçois ici, avec les noms et identifiants de leurs auteurs, pendant { $days } { $days ->
        [one] jour
       *[other] jours
    }, et { $messages } au plus. Les derniers échanges et leur résumé restent jusqu’à ce que la conversation reparte de zéro.
privacy_of_notes = Je prends aussi des notes pour cette discussion, qui restent jusqu’à leur suppression.
privacy_of_files = Les images, les fichiers reçus et les votes sont conservés { $days } { $days ->
        [one] jour
       *[other] jours
    }.
privacy_read_by_no_room = Aucun groupe ni invité ne peut rien en consulter.
privacy_read_by_owner = Vous et mon propriétaire pouvez tout lire.
privacy_read_by_members = Quiconque peut me parler ici peut me le demander, et mon propriétaire peut tout lire.
privacy_read_by_server = Si tout le serveur peut lire ce salon, ses membres peuvent aussi me demander ses messages dans d’autres salons.
privacy_of_models = Pour écrire une réponse, j’envoie les derniers messages, leurs fichiers et ce que je consulte à : { $providers }. Un outil que j’utilise, comme une recherche web, reçoit ce que j’y saisis.
privacy_of_speech = La parole est transcrite ou produite par : { $providers }.
privacy_of_search = Une recherche envoie les lignes qu’elle compare à : { $providers }.
privacy_forget = /forget efface notre conversation.
privacy_forget_me = `/forget me` efface ici vos messages, fichiers, votes et tâches, aussitôt et définitivement.

person_forgotten = J’ai effacé ici vos messages, fichiers, votes et tâches, les réponses que je vous ai faites et les notes prises pour vous. Je ne peux pas effacer ce que la discussion affiche elle-même, ce que d’autres ont répété ou que je leur ai dit, ce qui a été lu depuis une autre discussion, ni ce que détient un fournisseur ou une sauvegarde. Le décompte des tokens que vous avez utilisés reste.
person_not_forgotten = J’ai effacé vos messages, mais pas tous vos fichiers : { $why }. Merci de prévenir mon propriétaire.
