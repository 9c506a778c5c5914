### Model-translated from the English.

transcription_is_down = 语音识别服务繁忙或不可用
transcription_is_broken = 我的语音识别出了故障
try_later_or_type = 请稍后再试，或改用文字。
owner_knows_so_type = 我已告知主人。请先改用文字。
how_to_set_up_hearing = 请改用文字。主人可以用 `pinchbot onboard --only speech` 进行配置。
voice_is_down = 这条回答没能转成语音：服务繁忙或不可用。请稍后再问。
voice_is_broken = 这条回答没能转成语音：我的语音合成出了故障。我已告知主人。

transcription_failed = 有一条语音没能识别。{ $explanation }
speaking_failed = 有一条回答没能转成语音。{ $explanation }
speech_cause = 原因：{ $cause }。{ $remedy }

speech_wait = 请稍后再试。如果一直如此，请检查网络和地址。
speech_add_credit = 请为该账户充值，或提高其限额。
speech_replace_key = 请用 `pinchbot onboard --only speech` 换一个新密钥。
speech_replace_model = 服务商对此模型的支持截至 { $day }。请用 `pinchbot onboard --only speech` 另选一个。
speech_check_service = 请检查 `{ $setting }` 中的模型和地址。`pinchbot doctor` 可以测试它们。
speech_check_program = 请检查 `{ $setting }` 中的命令及其时限。`pinchbot doctor` 可以测试它。
