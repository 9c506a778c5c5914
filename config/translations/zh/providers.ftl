### Model-translated from the English.

stopped_by_provider = *（模型服务商在回答结束前中止了它。）*

model_not_on_offer = 不存在，或已下线。请在 `agents.defaults.model` 中换一个模型，或运行 `pinchbot onboard --only model`
model_wrong_region = 不在这个国家或地区提供服务；可以用 `pinchbot onboard --only model` 换一家服务商
model_untrusted = 的证书不受信任。如果它由你自己的证书机构签发，请把该机构的证书文件设为 `SSL_CERT_FILE`，再重启我
