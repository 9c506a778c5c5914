### Model-translated from the English.

purpose_start = Поздороваться
purpose_help = Показать команды
purpose_new = Начать новый разговор
purpose_stop = Остановить текущий ответ
purpose_catch_up = Кратко пересказать пропущенное
purpose_status = Показать модель, контекст и неполадки
purpose_context = Показать, на что уходит окно модели
purpose_compact = Сжать разговор, чтобы освободить место
purpose_model = Выбрать модель
purpose_models = Показать модели
purpose_think = Задать глубину размышлений модели
purpose_reasoning = Показывать рассуждения модели
purpose_verbose = Показывать вызовы инструментов
purpose_usage = Показать расход или добавлять его к каждому ответу
purpose_queue = Задать, как новое сообщение влияет на текущий ответ
purpose_activation = Отвечать только на обращения, иногда или всегда
purpose_skill = Применить навык
purpose_subagents = Показать, остановить или направить субагентов
purpose_why = Рассказать, что стало с последними сообщениями
purpose_whoami = Показать ваш id и id этого чата
purpose_forget = Стереть историю и память этого чата
purpose_allow = Допустить этот чат, его сервер или человека
purpose_deny = Закрыть доступ этому чату, его серверу или человеку
purpose_elevated = Выпустить следующую команду из песочницы, если вы её одобрите
purpose_marks = Показать или снять пометки с написанного после постороннего текста
purpose_approve = Ответить на ожидающие запросы или показать их

menu_choice = Какой вариант
menu_text = Текст после команды
menu_ask = Спросить при всех в этом чате
menu_question = Что вы хотите узнать
menu_ask_about = Спросить об этом
