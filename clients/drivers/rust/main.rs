//! A Misfire driver for the official Rust SDK. docs/drivers.md describes its commands.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use rmcp::model::*;
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt};
use rmcp::service::{RequestContext, RoleClient, RunningService, ServiceError};
use rmcp::transport::auth::{AuthClient, AuthorizationManager, AuthorizationRequest, OAuthState};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig as Config;
use rmcp::transport::{StreamableHttpClientTransport as Http, TokioChildProcess};
use serde_json::{Value, from_value, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::sync::{OnceCell, RwLock, oneshot};

/// What "open" said.
static TARGET: OnceCell<Value> = OnceCell::const_new();
static CLIENT: RwLock<Option<RunningService<RoleClient, Person>>> = RwLock::const_new(None);
static AUTH: OnceCell<AuthClient<reqwest::Client>> = OnceCell::const_new();
/// A sign-in that the library has left to us.
static CHALLENGE: Mutex<Option<String>> = Mutex::new(None);
static REPLIES: Mutex<BTreeMap<u64, oneshot::Sender<Value>>> = Mutex::new(BTreeMap::new());

struct Person;

impl rmcp::ClientHandler for Person {
    fn get_info(&self) -> ClientConfig {
        let mut info = ClientConfig::default();
        info.capabilities.elicitation = from_value(json!({"form": {}, "url": {}})).ok();
        info
    }

    async fn create_elicitation(
        &self,
        form: ElicitRequestParams,
        _: RequestContext<RoleClient>,
    ) -> Result<ElicitResult, ErrorData> {
        let result = ask("form", json!(form)).await.and_then(|reply| Ok(from_value(reply)?));
        result.map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }
}

fn target(field: &str) -> Option<&'static str> {
    TARGET.get()?[field].as_str()
}

async fn connect(url: &str, oauth: bool) -> Result<RunningService<RoleClient, Person>> {
    let preferred_versions = vec![ProtocolVersion::LATEST];
    let mode = ClientLifecycleMode::Auto { preferred_versions, legacy_version: None };
    Ok(if let Some(command) = target("command") {
        let server = TokioChildProcess::new(tokio::process::Command::new(command))?;
        Person.serve_with_lifecycle(server, mode).await?
    } else if oauth {
        let new = AuthClient::new(reqwest::Client::new(), AuthorizationManager::new(url).await?);
        let http = AUTH.get_or_init(|| async { new }).await.clone();
        Person.serve_with_lifecycle(Http::with_client(http, Config::with_uri(url)), mode).await?
    } else {
        Person.serve_with_lifecycle(Http::from_uri(url), mode).await?
    })
}

async fn sign_in(url: &str) -> Result<bool> {
    let challenge = CHALLENGE.lock().unwrap().take();
    let (Some(challenge), Some(auth)) = (challenge, AUTH.get()) else { return Ok(false) };
    let mut manager = auth.auth_manager.lock().await;
    let mut request = AuthorizationRequest::new("http://127.0.0.1/callback").with_challenge(challenge);
    request.client_id = target("clientId").map(Into::into);
    request.client_metadata_url = target("clientMetadataUrl").map(Into::into);
    let mut state = OAuthState::Unauthorized(std::mem::replace(&mut *manager, AuthorizationManager::new(url).await?));
    state.start_authorization(request).await?;
    let callback = ask("browse", json!(state.get_authorization_url().await?)).await?;
    state.handle_callback_url(callback["url"].as_str().context("No callback")?).await?;
    *manager = state.into_authorization_manager().context("The sign-in is unfinished")?;
    if let Some(client) = CLIENT.read().await.as_ref() {
        client.clear_response_cache().await; // The library leaves this to whoever changes the token.
    }
    Ok(true)
}

async fn carry_out(mut order: Value) -> Result<Value> {
    let url = target("url").unwrap_or_default();
    let action = order["do"].take();
    match action.as_str().unwrap_or_default() {
        "open" | "ping" => {}
        "signIn" => return Ok(json!(sign_in(url).await?)),
        "connect" => {
            let oauth = TARGET.get().is_some_and(|target| target["oauth"] == true);
            *CLIENT.write().await = Some(connect(url, oauth).await?);
        }
        "close" => {
            if let Some(client) = CLIENT.write().await.as_mut() {
                client.close().await?;
            }
        }
        action => return request(action, order).await,
    }
    Ok(Value::Null)
}

async fn request(action: &str, order: Value) -> Result<Value> {
    let client = CLIENT.read().await;
    let client = client.as_ref().context("The client is not connected")?;
    let call = json!({"name": order["tool"], "arguments": order["arguments"]});
    Ok(match action {
        "list" => json!(client.list_all_tools().await?),
        "listResources" => json!(client.list_all_resources().await?),
        "listPrompts" => json!(client.list_all_prompts().await?),
        "call" => json!(client.call_tool(from_value(call)?).await?),
        "readResource" => json!(client.read_resource(from_value(order)?).await?),
        "getPrompt" => json!(client.get_prompt(from_value(order)?).await?),
        "instructions" => json!(client.peer_info().and_then(|info| info.instructions.clone())),
        _ => bail!("There is no command {action}"),
    })
}

async fn answer(order: Value) {
    let mut line = json!({"misfire": "answer", "id": order["id"]});
    let timeout = TARGET.get().and_then(|target| target["timeoutMs"].as_u64()).unwrap_or(u64::MAX);
    let outcome = tokio::time::timeout(Duration::from_millis(timeout), carry_out(order)).await;
    match outcome.context("Timed out").flatten() {
        Ok(result) => line["result"] = result,
        Err(error) => {
            let on_opening = error.downcast_ref().and_then(ClientInitializeError::auth_challenge);
            let later = error.downcast_ref().and_then(ServiceError::auth_challenge);
            *CHALLENGE.lock().unwrap() = on_opening.or(later).map(Into::into);
            line["error"] = json!(format!("{error:#}"));
        }
    }
    println!("{line}");
}

/// Puts a question to Misfire, which plays the person.
async fn ask(kind: &str, question: Value) -> Result<Value> {
    static LAST_ID: AtomicU64 = AtomicU64::new(0);
    let (id, (sender, reply)) = (LAST_ID.fetch_add(1, Ordering::Relaxed), oneshot::channel());
    REPLIES.lock().unwrap().insert(id, sender);
    println!("{}", json!({"misfire": "question", "id": id, kind: question}));
    let mut reply = reply.await?;
    reply["error"].as_str().map_or(Ok(()), |error| bail!("{error}"))?;
    Ok(reply["result"].take())
}

#[tokio::main]
async fn main() -> Result<()> {
    let Implementation { name, version, .. } = Implementation::from_build_env();
    let can = ["ping", "signIn", "listResources", "listPrompts", "readResource", "getPrompt", "instructions"];
    let library = json!({"name": name, "version": version});
    println!("{}", json!({"misfire": "driver", "protocol": 2, "library": library, "can": can, "own": ["deadline"]}));
    let mut lines = BufReader::new(tokio::io::stdin()).lines();
    while let Some(line) = lines.next_line().await? {
        let order: Value = serde_json::from_str(&line)?;
        if order["do"] == "open" {
            TARGET.set(order.clone())?;
        }
        if order["do"] != "reply" {
            tokio::spawn(answer(order));
        } else if let Some(sender) = REPLIES.lock().unwrap().remove(&from_value(order["id"].clone())?) {
            sender.send(order).ok();
        }
    }
    Ok(())
}
