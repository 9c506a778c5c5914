### Model-translated from the English.

why_delivered = A plataforma recebeu a resposta.
why_sending = A resposta espera a plataforma aceitá-la.
why_undelivered = A resposta não foi entregue: { $why }
why_not_addressed = Não tem menção, resposta, nome nem emoji que me acione aqui (requireMention, wakeOn, mentionPatterns).
why_wake_on = wakeOn não inclui essa forma de me chamar.
why_bot = Outro bot a escreveu (allowBots, limits.botRounds).
why_only_context = Uma reação, ou a edição de uma mensagem já tratada, é apenas contexto.
why_queued = O turno dela está em andamento, ou espera atrás de outro.
why_parked = Nenhum modelo está acessível, e continuo tentando (limits.parkedMinutes).
why_awaiting_approval = Espera a aprovação do dono.
why_access_withdrawn = O acesso foi retirado enquanto ela esperava.
why_held_back = O modelo escolheu o silêncio, com NO_REPLY ou HEARTBEAT_OK.
why_stopped = /stop, /new ou /forget a encerrou.
why_command = Foi executada como comando.
why_private_mark = (privado)
why_private = Os detalhes são privados da pessoa a quem este agente pertence.
why_set_aside = Ela me fez travar três vezes.
nothing_heard = Não tenho registro de nenhuma mensagem aqui. Se a plataforma não a repassou, `pinchbot doctor` diz por quê.

why_outcome = { $outcome ->
        [delivered] entregue
        [sending] enviando
        [waiting] em espera
        [not_allowed] sem acesso
        [not_addressed] não dirigida a mim
        [over_limit] limite excedido
        [over_budget] orçamento esgotado
        [command] comando
        [held_back] sem resposta
        [stopped] interrompida
        [failed] falhou
        [set_aside] deixada de lado
       *[other] { $outcome }
    }
why_own_work = Fiz isso por conta própria, e ninguém esperava uma resposta.
