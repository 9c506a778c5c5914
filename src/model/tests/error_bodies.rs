//! Errors as providers send them, shortened to the words that matter. A new one costs one row.

use std::time::Duration;

use crate::failure::{
    FailureClass::{self, *},
    RawFailure,
};

const fn wait(milliseconds: u64) -> FailureClass {
    RateLimited(Some(Duration::from_millis(milliseconds)))
}

#[rustfmt::skip]
const SAMPLES: &[(&str, u16, FailureClass, &str)] = &[
    ("Anthropic", 400, Overflow,
        r#"{"error":{"type":"invalid_request_error","message":"prompt is too long: 213462 tokens > 200000 maximum"}}"#),
    ("Anthropic", 413, Overflow,
        r#"{"error":{"type":"request_too_large","message":"Request exceeds the maximum size"}}"#),
    ("Anthropic", 400, NoCredit, r#"{"error":{"message":"Your credit balance is too low"}}"#),
    ("Anthropic", 429, NoCredit,
        r#"{"error":{"type":"rate_limit_error","details":{"error_code":"enforced_spend_limit_reached"}}}"#),
    ("Anthropic", 404, NoSuchModel,
        r#"{"type":"error","error":{"type":"not_found_error","message":"model: claude-3-haiku"}}"#),
    ("Anthropic", 403, WrongRegion, r#"{"error":{"type":"forbidden","message":"Request not allowed"}}"#),
    ("Anthropic", 529, Unavailable, r#"{"error":{"type":"overloaded_error"}}"#),
    ("DeepSeek", 400, NoSuchModel, r#"{"error":{"message":"Model Not Exist","type":"invalid_request_error"}}"#),
    ("DeepSeek", 400, Other, r#"{"error":{"message":"Content Exists Risk"}}"#),
    ("Gemini", 400, Overflow,
        r#"[{"error":{"message":"The input token count (1196265) exceeds the maximum number of tokens"}}]"#),
    ("Gemini", 400, BadKey, r#"[{"error":{"message":"API key not valid."}}]"#),
    ("Gemini", 400, WrongRegion, r#"[{"error":{"message":"User location is not supported for the API use."}}]"#),
    ("Gemini", 404, NoSuchModel,
        r#"[{"error":{"message":"This model models/gemini-2.0-flash is no longer available to new users."}}]"#),
    ("Gemini", 429, RateLimited(None),
        r#"[{"error":{"message":"You exceeded your current quota","status":"RESOURCE_EXHAUSTED"}}]"#),
    ("Gemini", 429, wait(30_500),
        r#"[{"error":{"message":"Quota exceeded, limit: 250000. Please retry in 30.5s."}}]"#),
    ("Gemini", 429, wait(17_000),
        r#"[{"error":{"details":[{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay": "17s"}]}}]"#),
    ("Gemini", 429, NoCredit,
        r#"[{"error":{"message":"Quota exceeded, limit: 0, model: gemini-2.5-pro. Please retry in 30s."}}]"#),
    ("Gemini", 429, NoCredit,
        r#"[{"error":{"message":"Your prepayment credits are depleted.","status":"RESOURCE_EXHAUSTED"}}]"#),
    ("GLM", 400, Overflow, r#"{"error":{"message":"Prompt too long"}}"#),
    ("GLM", 400, NoSuchModel, r#"{"error":{"code":"1211","message":"Unknown Model, please check the model code."}}"#),
    ("Groq", 413, Overflow,
        r#"{"error":{"message":"on tokens per minute (TPM): Limit 8000, Requested 8391","code":"rate_limit_exceeded"}}"#),
    ("Groq", 429, wait(4500),
        r#"{"error":{"message":"tokens per minute: Limit 8000, Used 7600, Requested 950. Please try again in 4.5s."}}"#),
    ("Groq", 429, wait(179_500),
        r#"{"error":{"message":"Rate limit reached on tokens per day (TPD). Please try again in 2m59.5s."}}"#),
    ("Groq", 400, BadCall,
        r#"{"error":{"code":"tool_use_failed","failed_generation":"a note on my insufficient balance"}}"#),
    ("Groq", 400, NoSuchModel,
        r#"{"error":{"message":"The model has been decommissioned","code":"model_decommissioned"}}"#),
    ("llama.cpp", 500, Overflow, r#"{"error":{"code":500,"type":"exceed_context_size_error"}}"#),
    ("LM Studio", 400, Overflow,
        r#"{"error":"The number of tokens to keep from the initial prompt is greater than the context length."}"#),
    ("MiniMax", 400, Overflow, r#"{"error":{"message":"invalid params, context window exceeds limit"}}"#),
    ("Mistral", 400, Overflow,
        r#"{"message":"Prompt contains 9 tokens, too large for model with 8 maximum context length"}"#),
    ("Mistral", 400, NoSuchModel,
        r#"{"object":"error","message":"Invalid model: mistral-tiny","type":"invalid_model"}"#),
    ("Ollama", 404, NoSuchModel, r#"{"error":"model not found"}"#),
    ("OpenAI", 400, Overflow, r#"{"error":{"code":"context_length_exceeded"}}"#),
    ("OpenAI", 429, Overflow,
        r#"{"error":{"message":"on tokens per min (TPM): Limit 30000, Requested 38324. The input or output"}}"#),
    ("OpenAI", 429, wait(250), r#"{"error":{"message":"Rate limit reached. Please try again in 250ms."}}"#),
    ("OpenAI", 429, NoCredit, r#"{"error":{"type":"insufficient_quota"}}"#),
    ("OpenAI", 403, WrongRegion,
        r#"{"error":{"code":"unsupported_country_region_territory","type":"request_forbidden"}}"#),
    ("OpenAI", 404, NoSuchModel,
        r#"{"error":{"message":"The model `gpt-4-32k` does not exist","code":"model_not_found"}}"#),
    ("OpenRouter", 403, Other, r#"{"error":{"message":"Input was flagged by moderation"}}"#),
    ("OpenRouter", 404, Other, r#"{"error":{"message":"No endpoints found that support tool use."}}"#),
    ("OpenRouter", 404, NoSuchModel, r#"{"error":{"message":"No endpoints found for qwen/qwen3-8b:free.","code":404}}"#),
    ("Qwen", 429, RateLimited(None),
        r#"{"error":{"message":"Allocated quota exceeded, see error-code#token-limit","code":"insufficient_quota"}}"#),
    ("Together", 400, Overflow,
        r#"{"error":{"message":"The input (9 tokens) is longer than the model's context length (8 tokens)."}}"#),
    ("xAI", 400, Overflow,
        r#"{"error":"This model's maximum prompt length is 131072 but the request contains 537812 tokens"}"#),
    ("xAI", 400, BadKey,
        r#"{"code":"Client specified an invalid argument","error":"Incorrect API key provided: xa***ey."}"#),
    ("xAI", 400, NoSuchModel, r#"{"code":"invalid-argument","error":"Model not found: grok-2-latest"}"#),
    ("xAI", 403, NoCredit,
        r#"{"error":"Your team has either used all available credits or reached its monthly spending limit."}"#),
    ("any", 401, BadKey, ""),
    ("any", 402, NoCredit, ""),
    ("any", 404, Other, "404 page not found"),
    ("any", 413, Overflow, "<html>Too large</html>"),
];

#[test]
fn each_providers_wording_leads_to_the_right_action() {
    for (provider, status, class, body) in SAMPLES {
        assert_eq!(RawFailure::from_response(*status, &Default::default(), body).class, *class, "{provider}: {body}");
    }
}
