### Model-translated from the English.

why_delivered = La plateforme a reçu la réponse.
why_sending = La réponse attend que la plateforme l’accepte.
why_undelivered = La réponse n’a pas été remise : { $why }
why_not_addressed = Il ne contient ni mention, ni réponse, ni nom, ni emoji qui me fasse réagir ici (requireMention, wakeOn, mentionPatterns).
why_wake_on = wakeOn exclut cette façon de s’adresser à moi.
why_bot = Un autre bot l’a écrit (allowBots, limits.botRounds).
why_only_context = Une réaction, ou la modification d’un message déjà traité, ne sert que de contexte.
why_queued = Son tour est en cours, ou attend derrière un autre.
why_parked = Aucun modèle n’est joignable, et je continue d’essayer (limits.parkedMinutes).
why_awaiting_approval = Il attend l’accord du propriétaire.
why_access_withdrawn = L’accès a été retiré pendant son attente.
why_held_back = Le modèle a choisi le silence, avec NO_REPLY ou HEARTBEAT_OK.
why_stopped = /stop, /new ou /forget y a mis fin.
why_command = Il a été exécuté comme une commande.
why_private_mark = (privé)
why_private = Les détails sont réservés à la personne à qui appartient cet agent.
why_set_aside = Il m’a fait planter trois fois.
nothing_heard = Je n’ai trace d’aucun message ici. Si la plateforme ne me l’a pas transmis, `pinchbot doctor` dit pourquoi.

why_outcome = { $outcome ->
        [delivered] remis
        [sending] en cours d’envoi
        [waiting] en attente
        [not_allowed] non autorisé
        [not_addressed] pas pour moi
        [over_limit] limite dépassée
        [over_budget] budget épuisé
        [command] commande
        [held_back] sans réponse
        [stopped] arrêté
        [failed] échec
        [set_aside] mis de côté
       *[other] { $outcome }
    }
why_own_work = Je l’ai fait de moi-même, et personne n’attendait de réponse.
