### Model-translated from the English.

hello_from = Здравствуйте, я { $name }. Чем помочь?
hello = Здравствуйте. Чем помочь?
fresh = Начинаем заново, модель `{ $model }`.
stopped = Остановлено.
nothing_to_stop = У вас ничего не выполняется.
no_subagents = Ни один субагент не работает.
subagents_usage = У вас нет такого работающего субагента. Используйте `/subagents`, `/subagents stop НОМЕР` или `/subagents steer НОМЕР ТЕКСТ`.
steered = Передано.
not_a_command = В Pinchbot нет `/{ $name }`. Список команд покажет /help.
skills_heading = Навыки:
no_such_skill = Здесь нет такого навыка. Список покажет /help.

setting_is = `/{ $name }` теперь `{ $value }`.
setting_usage = `/{ $name }` сейчас `{ $value }`. Варианты: { $choices }.
only_in_groups = Это настройка для групп.
models_heading = Выберите командой `/model НОМЕР` или верните обычную командой `/model default`:
model_in_use = В этом чате используется `{ $model }`.
models_are_listed_in_private = В этом чате используется `{ $model }`. Сменить: `/model ИМЯ`. Варианты покажет /models в нашем личном чате.
model_not_allowed = Этой модели нет в списке для этого чата.
model_not_listed = Этой модели нет в списке. Его покажет /models.

forget_room = Будет навсегда стёрто всё, что у меня есть об этом чате: история, память, файлы, задания, запросы на одобрение и неотправленные ответы. Чтобы продолжить, отправьте `/forget yes` в течение пяти минут.
forget_private = Будут навсегда стёрты: история нашего чата, картинки, файлы в `received/`, страницы холста, запросы на одобрение, неотправленные ответы, журнал прошлых заданий и прежние версии моих файлов, так что сделанные изменения нельзя будет отменить. MEMORY.md, ежедневные заметки, остальная рабочая папка и запланированные задания останутся. Чтобы продолжить, отправьте `/forget yes` в течение пяти минут.
not_forgotten = Не удалось стереть всё: { $why }. Отправьте /forget, чтобы попробовать снова.
forgotten = Забыто.

status_model = Модель: `{ $model }`, уровень размышлений { $thinking }
status_context = Контекст: около { $used } из { $window } токенов, { $messages } { $messages ->
        [one] сообщение
        [few] сообщения
       *[many] сообщений
    }
status_queue = В очереди: { $waiting }, режим очереди { $mode }
status_no_jobs = Задания: нет
status_jobs = Задания: { $all }, из них в других чатах: { $in_rooms }. Попросите меня показать список или выполните `{ $command }`.
status_private = Это личный чат: здесь мне доступны все мои файлы.
status_shared = Это общий чат: личные файлы мне здесь недоступны.
skills_left_out = В промпт не { $count ->
        [one] помещается { $count } навык
        [few] помещаются { $count } навыка
       *[many] помещаются { $count } навыков
    }.
context_heading = На что примерно уходит окно в { $window } { $window ->
        [one] токен
        [few] токена
       *[many] токенов
    }:

usage_here = Этот чат
usage_everywhere = Все чаты
usage_today = сегодня
usage_month = 30 дней
usage_calls = { $calls } { $calls ->
        [one] вызов
        [few] вызова
       *[many] вызовов
    }

you_are = Вы — `{ $id }`
in_chat = в чате `{ $id }`
in_thread = ветка `{ $id }`
on_server = на сервере `{ $id }`
comma = ,{" "}
full_stop = .

context_instructions = инструкции
context_tools = инструменты
context_not_whole = { $file } (не целиком)
context_conversation = разговор
context_free = свободно до сжатия

usage_by_model = Сегодня, по моделям
usage_by_cause = Сегодня, по причинам
usage_by_chat = Сегодня, по чатам

usage_cause = { $cause ->
        [chat] чат
        [compaction] сжатие
        [boot] запуск
        [heartbeat] периодическая проверка
        [job] задание
        [subagent] субагент
        [upkeep] сокращение памяти
        [webhook] вебхук
       *[other] { $cause }
    }
