# Gives a DaemonSet's template a status that Helm, Flux, Argo CD and kubectl can read. See docs/status.md.
# Karmada's scripts cannot import each other, so a function that several of these files have is the same in each.
apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterCustomization
metadata:
  name: karmada-prism-daemonset
spec:
  target:
    apiVersion: apps/v1
    kind: DaemonSet
  customizations:
    statusReflection:
      luaScript: |
        local fields = {
          "observedGeneration", "desiredNumberScheduled", "currentNumberScheduled", "updatedNumberScheduled",
          "numberMisscheduled", "numberReady", "numberAvailable", "numberUnavailable",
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
          report.updateStrategy = (object.spec.updateStrategy or {}).type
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

        -- Says what a cluster's rollout lacks, or returns nil if it is complete.
        local function lack(item)
          local report = item.status
          local desired, updated = report.desiredNumberScheduled or 0, report.updatedNumberScheduled or 0
          local available = report.numberAvailable or 0
          if updated < desired then return "has updated " .. updated .. " of " .. desired .. " pods" end
          if available < desired then return "has " .. available .. " of " .. desired .. " pods available" end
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

        function AggregateStatus(object, items)
          items = items or {}
          local function sum(field)
            local total = 0
            for _, item in ipairs(items) do total = total + ((item.status or {})[field] or 0) end
            return total
          end
          local old = object.status or {}
          local notes, current = survey(object, items)
          local status = {
            observedGeneration = observedGeneration(object, current),
            desiredNumberScheduled = sum("desiredNumberScheduled"),
            currentNumberScheduled = sum("currentNumberScheduled"),
            updatedNumberScheduled = positive(sum("updatedNumberScheduled")),
            numberMisscheduled = sum("numberMisscheduled"),
            numberReady = sum("numberReady"),
            numberAvailable = positive(sum("numberAvailable")),
            numberUnavailable = positive(sum("numberUnavailable")),
            collisionCount = old.collisionCount,
            conditions = verdict(old, notes),
          }
          -- The API server ignores managedFields here, and Karmada is slow to convert them.
          object.status, object.metadata.managedFields = status, nil
          return object
        end
