### Model-translated from the English.

stopped_by_provider = *（モデルの提供元が、この回答を途中で打ち切りました。）*

model_not_on_offer = は提供されていないか、提供が終了しています。`agents.defaults.model` に別のモデルを指定するか、`pinchbot onboard --only model` を実行してください
model_wrong_region = はこの国では提供されていません。`pinchbot onboard --only model` で別の提供元を設定できます
model_untrusted = の証明書を信頼できません。独自の認証局が発行したものであれば、その認証局のファイルを `SSL_CERT_FILE` に指定して再起動してください
