### Model-translated from the English.

transcription_is_down = сервис распознавания речи перегружен или недоступен
transcription_is_broken = у меня не работает распознавание речи
try_later_or_type = Попробуйте позже или напишите текстом.
owner_knows_so_type = Владельцу уже сообщено. Пока, пожалуйста, напишите текстом.
how_to_set_up_hearing = Пожалуйста, напишите текстом. Владелец может настроить это командой `pinchbot onboard --only speech`.
voice_is_down = Не удалось озвучить этот ответ: сервис перегружен или недоступен. Попросите ещё раз позже.
voice_is_broken = Не удалось озвучить этот ответ: у меня не работает голос. Владельцу уже сообщено.

transcription_failed = Не удалось распознать голосовое сообщение. { $explanation }
speaking_failed = Не удалось озвучить ответ. { $explanation }
speech_cause = Причина: { $cause }. { $remedy }

speech_wait = Попробуйте позже. Если это не пройдёт, проверьте сеть и адрес.
speech_add_credit = Пополните этот счёт или повысьте его лимит.
speech_replace_key = Укажите новый ключ командой `pinchbot onboard --only speech`.
speech_replace_model = Последний день работы этой модели у провайдера — { $day }. Выберите другую командой `pinchbot onboard --only speech`.
speech_check_service = Проверьте модель и адрес в `{ $setting }`. `pinchbot doctor` их опробует.
speech_check_program = Проверьте команду и её лимит времени в `{ $setting }`. `pinchbot doctor` её опробует.
