# Gives a Deployment's template a status that Helm, Flux, Argo CD and kubectl can read. See docs/status.md.
# Karmada's scripts cannot import each other, so a function that several of these files have is the same in each.
apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterCustomization
metadata:
  name: karmada-prism-deployment
spec:
  target:
    apiVersion: apps/v1
    kind: Deployment
  customizations:
    statusReflection:
      luaScript: |
        local fields = {
          "observedGeneration", "replicas", "updatedReplicas", "readyReplicas", "availableReplicas",
          "unavailableReplicas",
        }

        function ReflectStatus(object)
          local status, annotations = object.status or {}, object.metadata.annotations or {}
          local report = {
            generation = object.metadata.generation,
            resourceTemplateGeneration = tonumber(annotations["resourcetemplate.karmada.io/generation"] or ""),
            conditions = {},
          }
          for _, field in ipairs(fields) do report[field] = status[field] end
          -- The times of updates and probes change without news, and each change would be a write.
          for i, c in ipairs(status.conditions or {}) do
            report.conditions[i] = {
              type = c.type, status = c.status, reason = c.reason, message = c.message,
              lastTransitionTime = c.lastTransitionTime,
            }
          end
          report.desiredReplicas = object.spec.replicas or 1
          return report
        end
    statusAggregation:
      luaScript: |
        local function find(status, type)
          for _, c in ipairs(status.conditions or {}) do
            if c.type == type then return c end
          end
          return {}
        end

        -- Times are kept while nothing changes, so that Karmada finds nothing to write.
        local function condition(old, type, status, reason, message)
          local before, now = find(old, type), os.date("!%Y-%m-%dT%H:%M:%SZ")
          local c = {type = type, status = status, reason = reason, message = message}
          c.lastTransitionTime = before.status == status and before.lastTransitionTime or now
          c.lastUpdateTime = before.status == status and before.message == message and before.lastUpdateTime or now
          return c
        end

        local function list(notes)
          local text = table.concat(notes, "; ", 1, math.min(#notes, 5))
          return #notes > 5 and text .. "; and " .. (#notes - 5) .. " more" or text
        end

        -- The API server leaves out most zeros, and Karmada would take that for a change.
        local function positive(count)
          if count > 0 then return count end
        end

        -- Says why a cluster's report is no evidence about this generation, or returns nil if it is.
        local function silence(item, generation)
          local report = item.status or {}
          if not item.applied then return "has not applied it" end
          -- Karmada's own report of a StatefulSet lacks observedGeneration, but is healthy only if that is current.
          local observed = report.observedGeneration or (item.health == "Healthy" and report.generation) or 0
          if report.resourceTemplateGeneration ~= generation or observed < (report.generation or 1) then
            return "has not reported on generation " .. generation
          end
        end

        -- A report from before these scripts were installed does not say how many replicas the cluster is to run.
        local function share(item)
          local report = item.status or {}
          return report.desiredReplicas or report.replicas or 0
        end

        -- Karmada sends a new generation to the clusters before it has scheduled its replicas, and even if it cannot.
        -- A script cannot see the binding, so the condition Placed remembers what the shares were made for.
        local function placement(object, items, wanted)
          local old, shares, total, each = object.status or {}, {}, 0, true
          for i, item in ipairs(items) do
            shares[i] = item.clusterName .. "=" .. share(item)
            total, each = total + share(item), each and share(item) == wanted
          end
          local text, before = table.concat(shares, ", "), find(old, "Placed")
          local wantedBefore, textBefore = string.match(before.message or "", "^(%d+) replicas as %[(.*)%]$")
          local followed = before.reason == "Divided" or before.reason == "Duplicated"
            or before.reason == "AwaitingScheduler"
          local status, reason = "True", total == wanted and "Divided" or each and "Duplicated" or "Overridden"
          if (object.metadata.labels or {})["resourcetemplate.karmada.io/retain-replicas"] == "true" then
            reason = "Retained"
          elseif (object.metadata.annotations or {})["karmada-prism.io/replicas-overridden"] == "true" then
            reason = "Overridden"
          elseif followed and text == textBefore and tonumber(wantedBefore) ~= wanted then
            return condition(old, "Placed", "False", "AwaitingScheduler", before.message), total
          elseif total < wanted then
            -- An override may have lowered them, but just as well a cluster may lack its Work.
            status, reason = "False", "ReplicasMissing"
          end
          return condition(old, "Placed", status, reason, wanted .. " replicas as [" .. text .. "]"), total
        end

        -- Tools compare each count with spec.replicas. Where the shares do not add up to that, a count is that of the
        -- cluster that is furthest from its share, as if its share were spec.replicas.
        local function count(items, field, wanted, summed)
          local sum, least, most = 0, 0, 0
          for _, item in ipairs(items) do
            local value = (item.status or {})[field] or 0
            sum, least, most = sum + value, math.min(least, value - share(item)), math.max(most, value - share(item))
          end
          if summed then return sum end
          if field == "replicas" and least == 0 then return wanted + most end
          return math.max(wanted + least, 0)
        end

        -- Says what a cluster's rollout lacks, or returns nil if it is complete.
        local function lack(item)
          local report, desired = item.status, share(item)
          local updated, available = report.updatedReplicas or 0, report.availableReplicas or 0
          local surplus = (report.replicas or 0) - desired
          if available < desired then return "has " .. available .. " of " .. desired .. " replicas available" end
          if updated < desired then return "has updated " .. updated .. " of " .. desired .. " replicas" end
          if surplus > 0 then
            return string.format("has %d of %d available, and %d to remove", available, report.replicas, surplus)
          end
          if not report.desiredReplicas and item.health ~= "Healthy" then return "is not healthy" end
        end

        -- Returns a note for each thing that is awaited, and whether every cluster has reported on this generation.
        local function survey(object, items)
          local notes, current = {}, true
          for _, item in ipairs(items) do
            local silent = silence(item, object.metadata.generation)
            local note = silent or lack(item)
            if note then table.insert(notes, item.clusterName .. " " .. note) end
            current = current and not silent
          end
          if #items == 0 and object.spec.replicas ~= 0 then return {"No cluster has it"}, false end
          return notes, current
        end

        -- Returns the messages of the clusters whose unfinished rollout of this generation has such a condition.
        local function faults(object, items, type, status)
          local notes, reason = {}, nil
          for _, item in ipairs(items) do
            local c = find(item.status or {}, type)
            if c.status == status and not silence(item, object.metadata.generation) and lack(item) then
              table.insert(notes, item.clusterName .. ": " .. (c.message or c.reason or type))
              if reason ~= "ProgressDeadlineExceeded" then reason = c.reason end
            end
          end
          return notes, reason
        end

        -- Tools wait while observedGeneration is behind, whatever else the status says.
        local function observedGeneration(object, vouched)
          local generation = object.metadata.generation
          if vouched then return generation end
          return positive(math.min((object.status or {}).observedGeneration or 0, generation - 1))
        end

        -- Available is what `kubectl wait` reads, so it holds only when this version runs everywhere.
        -- Reconciling is what Helm and Flux read first, and whose message they show.
        local function verdict(old, notes)
          if #notes == 0 then
            return {condition(old, "Available", "True", "RunsEverywhere", "This version runs in every cluster")}
          end
          return {
            condition(old, "Available", "False", "AwaitingClusters", list(notes)),
            condition(old, "Reconciling", "True", "AwaitingClusters", list(notes)),
          }
        end

        local function conditions(object, items, notes)
          local old = object.status or {}
          local all = verdict(old, notes)
          local stuck, reason = faults(object, items, "Progressing", "False")
          if reason == "ProgressDeadlineExceeded" then
            all[2] = condition(old, "Stalled", "True", reason, list(stuck))
          end
          if #stuck > 0 then
            table.insert(all, condition(old, "Progressing", "False", reason, list(stuck)))
          else
            reason = #notes == 0 and "NewReplicaSetAvailable" or "ReplicaSetUpdated"
            table.insert(all, condition(old, "Progressing", "True", reason, all[1].message))
          end
          local refused, cause = faults(object, items, "ReplicaFailure", "True")
          if #refused > 0 then table.insert(all, condition(old, "ReplicaFailure", "True", cause, list(refused))) end
          return all
        end

        function AggregateStatus(object, items)
          items = items or {}
          local old, wanted = object.status or {}, object.spec.replicas or 1
          local notes, current = survey(object, items)
          local placed, total = placement(object, items, wanted)
          if current and placed.status == "False" then
            local shares = string.match(placed.message, "%[(.*)%]")
            table.insert(notes, "Karmada has not placed " .. wanted .. " replicas, but " .. shares)
          end
          -- Where members retain their replicas, Karmada copies status.replicas into the spec, so it stays a sum.
          local summed = total == wanted or (total < wanted and #notes > 0) or placed.reason == "Retained"
          local replicas = count(items, "replicas", wanted, summed)
          local updated = count(items, "updatedReplicas", wanted, summed)
          local available = count(items, "availableReplicas", wanted, summed)
          local unavailable = summed and count(items, "unavailableReplicas", wanted, true) or wanted - available
          local status = {
            replicas = positive(replicas),
            updatedReplicas = positive(updated),
            readyReplicas = positive(count(items, "readyReplicas", wanted, summed)),
            availableReplicas = positive(available),
            unavailableReplicas = positive(unavailable),
            collisionCount = old.collisionCount,
            conditions = conditions(object, items, notes),
          }
          local looksDone = updated >= wanted and replicas <= updated and available >= updated
          local readsRightly = #notes == 0 or not looksDone or find(status, "Stalled").type
          status.observedGeneration = observedGeneration(object, current and readsRightly)
          if not current then placed = find(old, "Placed") end
          if placed.type then table.insert(status.conditions, placed) end
          -- The API server ignores managedFields here, and Karmada is slow to convert them.
          object.status, object.metadata.managedFields = status, nil
          return object
        end
