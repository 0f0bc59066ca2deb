import "./account.css";
import { Notice } from "../ui/notice.tsx";
import { Link } from "../ui/router.tsx";
import { BeyondErasure } from "./erase.tsx";

const STORES = [
  {
    what: "A row for each request: its time, caller, method, status, outcome, header names, a few harmless header values, and small params such as a prompt's arguments. Not your email.",
    where: "D1",
    howLong: "7 days",
  },
  {
    what: "Runs, with their scripts, counters, MCP sessions, test OAuth grants, tasks and a tour's yes-or-no answers, and rows on their way to D1.",
    where: "Your Durable Object",
    howLong: "7 days after a run's last request",
  },
  {
    what: "Your email, and the times of your sign-ins.",
    where: "Your Durable Object",
    howLong: "Until you erase it",
  },
  { what: "Your saved scenario and your scripts.", where: "KV", howLong: "Until you erase them" },
  { what: "A sign-in cookie.", where: "Your browser", howLong: "30 days, or until you sign out" },
  {
    what: "What you have typed, and not yet saved or sent.",
    where: "Your browser's tab",
    howLong: "Until you close it, or sign out",
  },
  { what: "The theme, if you chose one.", where: "Your browser", howLong: "Until you change it" },
];

export function DataPage() {
  return (
    <div className="page">
      <div className="page-head">
        <h1>Data</h1>
        <p>What Misfire stores, where, and for how long.</p>
      </div>
      <Notice tone="fault">
        <strong>Use synthetic data.</strong> This is a test server. Keep real secrets and personal
        data out of your requests and scripts.
      </Notice>
      <section className="stack">
        <h2>What is stored</h2>
        <table className="card stores">
          <thead>
            <tr>
              <th>What</th>
              <th>Where</th>
              <th>How long</th>
            </tr>
          </thead>
          <tbody>
            {STORES.map(({ what, where, howLong }) => (
              <tr key={what}>
                <td>{what}</td>
                <td data-heading="Where">{where}</td>
                <td data-heading="How long">{howLong}</td>
              </tr>
            ))}
          </tbody>
        </table>
        <p className="muted">
          D1, KV and Durable Objects are Cloudflare's stores, in the account of whoever runs this
          copy. On a local server all three are files in its data folder.
        </p>
      </section>
      <section className="stack">
        <h2>What is never stored</h2>
        <p>
          Tool arguments, your answers to the server's questions, response bodies, IP addresses,
          credentials, and any token from Google or GitHub. There are no analytics, and no
          third-party scripts or fonts.
        </p>
      </section>
      <section className="stack">
        <h2>What leaves</h2>
        <p>
          Signing in with Google or GitHub asks them for your verified email. Feedback goes, with
          your email, to whoever runs this copy, through Resend.
        </p>
      </section>
      <section className="stack">
        <h2>Erasing it</h2>
        <p>
          “Erase everything”, under <Link href="/account">Account</Link>, deletes what is stored.
          Only the counts behind rate limits stay. It cannot reach:
        </p>
        <BeyondErasure />
      </section>
    </div>
  );
}
