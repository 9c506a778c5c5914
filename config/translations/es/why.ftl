### Model-translated from the English.

why_delivered = La plataforma tiene la respuesta.
why_sending = La respuesta espera a que la plataforma la acepte.
why_undelivered = La respuesta no se entregó: { $why }
why_not_addressed = No tiene mención, respuesta, nombre ni emoji que me active aquí (requireMention, wakeOn, mentionPatterns).
why_wake_on = wakeOn no incluye esa forma de dirigirse a mí.
why_bot = Lo escribió otro bot (allowBots, limits.botRounds).
why_only_context = Una reacción, o la edición de un mensaje ya atendido, es solo contexto.
why_queued = Su turno está en marcha, o espera detrás de otro.
why_parked = No hay ningún modelo accesible, y sigo intentándolo (limits.parkedMinutes).
why_awaiting_approval = Espera la aprobación del propietario.
why_access_withdrawn = Se retiró el acceso mientras esperaba.
why_held_back = El modelo eligió callar, con NO_REPLY o HEARTBEAT_OK.
why_stopped = /stop, /new o /forget lo terminó.
why_command = Se ejecutó como comando.
why_private_mark = (privado)
why_private = Los detalles son privados de la persona a quien pertenece este agente.
why_set_aside = Me hizo fallar tres veces.
nothing_heard = No tengo constancia de ningún mensaje aquí. Si la plataforma no me lo pasó, `pinchbot doctor` dice por qué.

why_outcome = { $outcome ->
        [delivered] entregado
        [sending] enviando
        [waiting] en espera
        [not_allowed] sin acceso
        [not_addressed] no dirigido a mí
        [over_limit] límite superado
        [over_budget] presupuesto agotado
        [command] comando
        [held_back] sin respuesta
        [stopped] detenido
        [failed] fallido
        [set_aside] apartado
       *[other] { $outcome }
    }
why_own_work = Lo hice por mi cuenta, y nadie esperaba una respuesta.
