// What the Memory view reads.

import { PAGE_INFO } from "../api.js";
import { FACT } from "../records.js";

const ENTRY = `subject source isNew keptOut
  fact { ${FACT} reason standing { pinned kept } evidence(first: 1) { id project } }`;

export const LISTING = `query($project: String!, $filter: MemoryFilter, $since: DateTime, $first: Int!, $after: String,
  $withChoices: Boolean! = false) {
  memory(project: $project, filter: $filter, newSince: $since, first: $first, after: $after) {
    total knownAt ${PAGE_INFO} nodes { ${ENTRY} }
    ... @include(if: $withChoices) {
      kind: choices(of: KIND) { name count } source: choices(of: SOURCE) { name count }
      trust: choices(of: TRUST) { name count } branch: choices(of: BRANCH) { name count }
      subject: choices(of: SUBJECT) { name count } } } }`;

export const COUNTS = `query($project: String!, $filter: MemoryFilter, $since: DateTime) {
  memory(project: $project, filter: $filter, newSince: $since, first: 0) {
    NEW: countOf(only: NEW) STALE: countOf(only: STALE) NOT_KEPT: countOf(only: NOT_KEPT) KEPT: countOf(only: KEPT)
    PINNED: countOf(only: PINNED) KEPT_OUT: countOf(only: KEPT_OUT) } }`;

export const AS_THEY_ARE = `query($project: String!, $ids: [ID!]!) {
  memory(project: $project, filter: { ids: $ids }, first: 1000) { nodes { ${ENTRY} } } }`;
