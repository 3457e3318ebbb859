(ns calva-bd.entries
  "Fits a namespace's entries to the forms that its files have now, and takes back what is gone."
  (:require [calva-bd.effects :as effects]
            [calva-bd.host :as host]
            [calva-bd.ledger :as ledger :refer [ledger]]
            [calva-bd.tables :as tables]
            [calva-bd.values :as values]))

;;; Taking back

(defn- undo-effects!
  "A type's own methods stay, as its instances live on."
  [n {:keys [effects names]}]
  (let [types (set (vals (tables/types n names)))]
    (effects/undo! (remove #(and (= :method (:kind %)) (types (first (:path %)))) effects))
    (ledger/see-again! (keep #(when (#{:root :meta} (:kind %)) (:var %)) effects))))

(defn- overwriting
  "The forms that have written to an entry's slots after it, newest first, as [namespace index entry]. Of those that
  someone else has loaded, any may have."
  [{:keys [slots turn id]}]
  (when (seq slots)
    (->> (ledger/all-entries)
         (filter (fn [[_ _ other]] (and (some (set slots) (:slots other))
                                        (or (> (:turn other) turn) (and (= (:turn other) turn) (not= id (:id other)))))))
         (sort-by #(- (:turn (peek %)))))))

(defn- make-due! [n index]
  (let [entry (get (ledger/entries n) index)]
    (undo-effects! n entry)
    (ledger/update-entry! n index merge {:effects [] :slots [] :stale (or (:stale entry) :due)})))

(defn undo!
  "Forms that have since written to the same slots are taken back first, and become due. What a form that we did not see
  loading has done to a var can be undone only by defining the var again."
  [n {:keys [slots mutates reversals] :as entry}]
  (run! effects/quietly reversals)
  (ledger/stamp! :stamps mutates)
  (when (seq slots)
    (doseq [[other-ns index] (overwriting entry)]
      (make-due! other-ns index))
    (undo-effects! n entry)))

(defn rewind!
  "Takes back a form's effects with those that lie on top of them, and gives whether there were any such. These may be
  of forms above it, which must then be evaluated first."
  [n index]
  (when-let [later (seq (overwriting (get (ledger/entries n) index)))]
    (doseq [[other-ns other-index] later]
      (make-due! other-ns other-index))
    (make-due! n index)
    true))

(defn outdate-holders!
  "Makes the forms due whose vars hold one of these functions, however they came by it."
  [functions]
  (when (seq functions)
    (doseq [[n index {:keys [holds once? stale seen]}] (ledger/all-entries)
            :when (and (= :code holds) (not once?) (not stale)
                       (some (fn [[_ x]] (and (values/function? x) (functions x))) (vals seen)))]
      (ledger/update-entry! n index assoc :stale :due))))

(defn retire!
  "Notes that names are gone, so that their users become due."
  [n names]
  (let [vars (tables/own-vars n names)]
    (run! host/forget-type! (vals (tables/types n names)))
    (swap! ledger update-in [:retired (ns-name n)] merge vars)
    (ledger/stamp! :stamps (map #(ledger/qualified n %) (concat (tables/symbols names) (when (seq vars) [ledger/all-names]))))))

(defn- drop-entries!
  "Takes back the forms that the files no longer have."
  [n gone?]
  (doseq [index (reverse (keep-indexed #(when (gone? %2) %1) (ledger/entries n)))
          :let [entry (get (ledger/entries n) index)]]
    (undo! n entry)
    (retire! n (:names entry))
    (ledger/stamp! :touched (:subjects entry))
    (ledger/update-entry! n index select-keys [:id])))

;;; Lining the entries up with the forms

(defn- move-vars!
  "Gives the vars of a form that has moved their new lines. Gives those that were as the ledger had last seen them."
  [{old-line :line :keys [seen compiled]} line]
  (when (and compiled (not= old-line line))
    (doall (for [[v [seen-meta seen-value]] seen
                 :let [at (:line (meta v))]
                 :when (and (identical? seen-meta (meta v))
                            at
                            (<= 0 (- at old-line) (- (:end compiled) (:line compiled))))]
             [v [(alter-meta! v update :line + (- line old-line)) seen-value]]))))

(defn line-up!
  "A form with `text` is due. It takes over the entry that it `replaces`, which stands until the form is evaluated."
  [n forms]
  (let [former-id #(:replaces % (:id %))]
    (drop-entries! n (complement (comp (set (map former-id forms)) :id)))
    (let [former (comp (into {} (map (juxt :id identity)) (ledger/entries n)) former-id)
          moved (into {} (mapcat #(move-vars! (former %) (:line %))) forms)
          entry-for (fn [form]
                      (let [{:keys [id stale seen] :as entry} (former form)
                            seen (reduce-kv (fn [seen v sighting] (assoc seen v (get moved v sighting))) seen seen)
                            entry (assoc entry :line (:line form) :seen seen)]
                        (if (:text form)
                          (-> (merge entry (select-keys form [:id :label :kind :file]))
                              (assoc :stale (if (or (= :changed stale) (not= id (:id form))) :changed :due))
                              ledger/revised)
                          entry)))]
      (ledger/update-namespace! n assoc :entries (mapv entry-for forms)))))
