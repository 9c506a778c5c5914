### Model-translated from the English.

why_delivered = Платформа приняла ответ.
why_sending = Ответ ждёт, когда платформа его примет.
why_undelivered = Ответ не доставлен: { $why }
why_not_addressed = В нём нет упоминания, ответа, имени или эмодзи, на которые я здесь откликаюсь (requireMention, wakeOn, mentionPatterns).
why_wake_on = В wakeOn нет такого способа обращения ко мне.
why_bot = Его написал другой бот (allowBots, limits.botRounds).
why_only_context = Реакция или правка уже обработанного сообщения служит только контекстом.
why_queued = Оно обрабатывается или ждёт своей очереди.
why_parked = Ни одна модель недоступна, я продолжаю попытки (limits.parkedMinutes).
why_awaiting_approval = Оно ждёт одобрения владельца.
why_access_withdrawn = Пока оно ждало, доступ отозвали.
why_held_back = Модель решила промолчать, ответив NO_REPLY или HEARTBEAT_OK.
why_stopped = Его прервала команда /stop, /new или /forget.
why_command = Оно выполнено как команда.
why_private_mark = (личное)
why_private = Подробности доступны только тому, чей это агент.
why_set_aside = Оно трижды вызвало у меня сбой.
nothing_heard = У меня нет записей о сообщениях здесь. Если платформа их не передала, причину покажет `pinchbot doctor`.

why_outcome = { $outcome ->
        [delivered] доставлено
        [sending] отправляется
        [waiting] ожидает
        [not_allowed] нет доступа
        [not_addressed] не мне
        [over_limit] сверх предела
        [over_budget] лимит исчерпан
        [command] команда
        [held_back] без ответа
        [stopped] остановлено
        [failed] ошибка
        [set_aside] отложено
       *[other] { $outcome }
    }
why_own_work = Это служебная работа, и ответа никто не ждал.
